#include "analysis/impact.h"

#include "analysis/timeline.h"

#include <assert.h>

static int compare_groups(const void *a, const void *b)
{
    return compare_i64(((const struct impact_unit *)a)->group, ((const struct impact_unit *)b)->group);
}

void impact_open(struct impact *impact, const struct steps *steps, const struct state_entries *units,
                 uint32_t last_file)
{
    struct arena arena = {0};
    const int64_t *times_us = timeline_unit_times_us(steps, units, &arena);
    *impact = (struct impact){0};
    imports_open(&impact->imports, steps, units->count);
    impact->imported_files = memory_zeroed(units->count, sizeof *impact->imported_files);
    downstream_open(&impact->downstream, steps, units->count);
    for (uint32_t i = 0; i < units->count; i++)
        VECTOR_PUSH(&impact->units, (struct impact_unit){i, impact->downstream.groups[i], times_us[i]});
    VECTOR_SORT(&impact->units, compare_groups);
    VECTOR_EXTEND(&impact->by_file, (size_t)last_file + 1);
    arena_release(&arena);
}

uint32_t impact_next_unit(const struct impact *impact)
{
    if (impact->imported_count < impact->imports.imported.count)
        return impact->imports.imported.items[impact->imported_count];
    const size_t added = (size_t)impact->all.count;
    return added < impact->units.count ? impact->units.items[added].position : NO_INDEX;
}

/* Units come group by group, so a repeated group can only be the last one. */
static void add_dependent(struct dependent_units *dependents, const struct impact_unit *unit)
{
    struct ids *groups = &dependents->groups;
    if (dependents->last_unit == unit->position + 1)
        return;
    dependents->last_unit = unit->position + 1;
    dependents->count++;
    dependents->compile_us += unit->time_us;
    if (unit->group != NO_INDEX && (!groups->count || groups->items[groups->count - 1] != unit->group))
        VECTOR_PUSH(groups, unit->group);
}

/* A unit's source counts too, since others may include it, as they do a precompiled header. */
static void add_to_files(struct impact *impact, const struct impact_unit *unit, const struct ids *files,
                         bool are_imported)
{
    for (size_t i = 0; i < files->count; i++) {
        if (files->items[i] >= impact->by_file.count)
            continue;
        struct dependent_units *dependents = &impact->by_file.items[files->items[i]];
        add_dependent(dependents, unit);
        dependents->is_included |= i > 0 || are_imported;
    }
}

void impact_add_unit(struct impact *impact, const struct ids *files)
{
    const uint32_t position = impact_next_unit(impact);
    assert(position != NO_INDEX);
    if (impact->imported_count < impact->imports.imported.count) {
        for (size_t i = 0; i < files->count; i++)
            VECTOR_PUSH(&impact->imported_files[position], files->items[i]);
        impact->imported_count++;
        return;
    }
    const struct impact_unit *unit = &impact->units.items[impact->all.count];
    const struct ids *imported = imports_of(&impact->imports, position);
    add_to_files(impact, unit, files, false);
    for (size_t i = 0; i < imported->count; i++)
        add_to_files(impact, unit, &impact->imported_files[imported->items[i]], true);
    add_dependent(&impact->all, unit);
}

static struct rebuild rebuild_of(struct impact *impact, const struct dependent_units *dependents)
{
    assert(impact_next_unit(impact) == NO_INDEX);
    const int64_t link_us = dependents->groups.count
                                ? downstream_time_us(&impact->downstream, &dependents->groups)
                                : FIGURE_UNKNOWN;
    return (struct rebuild){dependents->count, dependents->compile_us, link_us,
                            dependents->compile_us + max_i64(link_us, 0)};
}

struct rebuild impact_of_file(struct impact *impact, uint32_t file)
{
    assert(file < impact->by_file.count);
    return rebuild_of(impact, &impact->by_file.items[file]);
}

struct rebuild impact_of_all(struct impact *impact)
{
    return rebuild_of(impact, &impact->all);
}

void impact_close(struct impact *impact)
{
    for (size_t i = 0; i < impact->by_file.count; i++)
        free(impact->by_file.items[i].groups.items);
    for (size_t i = 0; i < impact->units.count; i++)
        free(impact->imported_files[i].items);
    free(impact->imported_files);
    imports_close(&impact->imports);
    free(impact->by_file.items);
    free(impact->all.groups.items);
    free(impact->units.items);
    downstream_close(&impact->downstream);
}
