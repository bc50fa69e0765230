#include "analysis/unit_totals.h"

#include "base/map.h"
#include "buildtally/file.h"

static int64_t add_known(int64_t sum, int64_t figure)
{
    return figure == FIGURE_UNKNOWN ? sum : max_i64(sum, 0) + figure;
}

static void add_compile(struct unit_total *row, const struct compile *compile)
{
    row->total_us += compile->total_us;
    row->frontend_us += compile->frontend_us;
    row->backend_us += compile->backend_us;
    row->wall_us = add_known(row->wall_us, compile->wall_us);
    row->cpu_us = add_known(row->cpu_us, compile->cpu_us);
    row->peak_bytes = max_i64(row->peak_bytes, compile->peak_bytes);
    row->compiles++;
    row->traced_compiles += compile->traces > 0;
}

const char *unit_group_name(const struct state_entry *entry, enum unit_grouping grouping,
                            const char *build_prefix, struct arena *arena)
{
    if (grouping == UNITS_BY_DIRECTORY)
        return path_parent(arena, state_entry_path(entry, build_prefix, arena));
    return grouping == UNITS_BY_TARGET ? entry->target : entry->name;
}

struct unit_totals unit_totals_of(const struct state_entries *entries, enum unit_grouping grouping,
                                  const char *build_prefix, struct arena *arena)
{
    struct unit_totals rows = {0};
    struct map numbers_by_name = {0};
    struct ids numbers_by_unit = {0};
    VECTOR_RESERVE(&rows, entries->count);
    for (const struct state_entry *entry = entries->items; entry < VECTOR_END(entries); entry++) {
        VECTOR_EXTEND(&numbers_by_unit, (size_t)entry->unit + 1);
        uint32_t *number = &numbers_by_unit.items[entry->unit];
        if (!*number) {
            const char *name = unit_group_name(entry, grouping, build_prefix, arena);
            const uint32_t next = (uint32_t)rows.count + 1;
            *number = grouping == UNITS_APART
                          ? next
                          : map_intern(&numbers_by_name, digest_optional_text(name), next);
            if (*number == next)
                VECTOR_PUSH(&rows,
                            (struct unit_total){entry, name, .wall_us = FIGURE_UNKNOWN,
                                                .cpu_us = FIGURE_UNKNOWN, .peak_bytes = FIGURE_UNKNOWN});
            rows.items[*number - 1].units++;
        }
        add_compile(&rows.items[*number - 1], &entry->compile);
    }
    map_release(&numbers_by_name);
    free(numbers_by_unit.items);
    arena_adopt(arena, rows.items);
    return rows;
}

static int compare_slowest_first(const void *a, const void *b)
{
    const struct unit_total *left = a;
    const struct unit_total *right = b;
    const int by_time = compare_i64(right->total_us, left->total_us);
    return by_time ? by_time : strcmp(left->name, right->name);
}

struct unit_totals unit_totals_slowest(const struct state_entries *entries, size_t limit, struct arena *arena)
{
    struct unit_totals rows = unit_totals_of(entries, UNITS_APART, "", arena);
    rows.count = memory_sort_first(rows.items, rows.count, sizeof *rows.items, limit, compare_slowest_first);
    return rows;
}
