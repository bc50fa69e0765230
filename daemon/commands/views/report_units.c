#include "commands/views/report_units.h"

#include "base/index.h"
#include "commands/costs/units.h"
#include "model/phases.h"

static const struct row_options all_rows = {.limit = ALL_ROWS};

/* Appends a unit for each row of the answer, with the compiles that have its name. */
static void gather(struct report_units *units, const struct answer *answer,
                   const struct state_entries *entries)
{
    const struct table *table = reply_find_table(&answer->reply, "rows");
    struct map positions = {0};
    for (size_t row = 0; row < table_row_count(table); row++) {
        index_put(&positions, digest_text(table_cell(table, row, "name").text), units->count);
        VECTOR_PUSH(units, (struct report_unit){{0}});
    }
    for (const struct state_entry *entry = entries->items; entry < VECTOR_END(entries); entry++) {
        const uint32_t position = index_get(&positions, digest_text(entry->name));
        if (position >= units->count)
            continue;
        /* Nearly all have one compile, and a vector would start with room for many. */
        struct state_entries *compiles = &units->items[position].compiles;
        compiles->items = memory_checked(realloc(compiles->items, (compiles->count + 1) * sizeof *entry));
        compiles->items[compiles->count++] = *entry;
    }
    map_release(&positions);
}

static void add_keys_and_phases(struct blocks *blocks, const struct report_units *units, size_t first)
{
    buffer_add_text(&blocks->json, ",\"keys\":[");
    for (size_t i = first; i < units->count; i++)
        blocks_add_integer(blocks, i > first ? "," : "", (int64_t)i);
    buffer_add_text(&blocks->json, "],\"phases\":[");
    for (size_t i = first; i < units->count; i++) {
        int64_t phases_us[PHASE_COUNT] = {0};
        for (size_t n = 0; n < units->items[i].compiles.count; n++)
            phases_add(phases_us, &units->items[i].compiles.items[n].compile);
        for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
            blocks_add_integer(blocks, phase ? "," : i > first ? ",[" : "[", phases_us[phase]);
        buffer_add_text(&blocks->json, "]");
    }
    buffer_add_text(&blocks->json, "]");
}

/* The name of each unit's group. */
static void add_groups(struct blocks *blocks, const char *lead, const struct report_units *units,
                       const struct selection *selection, enum unit_grouping grouping)
{
    struct arena arena = {0};
    const char **names = (const char **)arena_alloc(&arena, units->count, sizeof *names);
    for (size_t i = 0; i < units->count; i++) {
        const struct state_entries *compiles = &units->items[i].compiles;
        const char *name = compiles->count ? unit_group_name(compiles->items, grouping,
                                                             selection->database->layout.build_prefix, &arena)
                                           : NULL;
        names[i] = name ? name : UNITS_NO_TARGET;
    }
    blocks_add_texts(blocks, lead, names, units->count);
    arena_release(&arena);
}

/* The project's units that have no figures, and so are in no list. */
static void add_missed(struct blocks *blocks, const struct selection *selection)
{
    struct strings names = {0};
    for (size_t i = 0; i < selection->left_out.count; i++)
        if (unit_status_is_missed(selection->left_out.items[i].status))
            VECTOR_PUSH(&names, selection->left_out.items[i].name);
    strings_sort(&names);
    blocks_add_texts(blocks, ",\"missed\":", names.items, names.count);
    free((void *)names.items);
}

static void add_unit_list(struct blocks *blocks, const struct query *query, struct selection *selection,
                          struct report_units *units)
{
    struct answer answer;
    answer_begin(&answer, query);
    const bool ok = units_reply(&answer.query, selection, UNITS_APART, NULL, all_rows);
    gather(units, &answer, &selection->units);
    blocks_add_answer(blocks, "{\"reply\":", &answer, ok);
    add_keys_and_phases(blocks, units, 0);
    add_missed(blocks, selection);
    add_groups(blocks, ",\"groups\":{\"units-dir\":", units, selection, UNITS_BY_DIRECTORY);
    add_groups(blocks, ",\"units-target\":", units, selection, UNITS_BY_TARGET);
    blocks_finish(blocks, "}}", "units");
    reply_release(&answer.reply);
}

static void add_link_list(struct blocks *blocks, const struct query *query, struct selection *selection,
                          struct report_units *units)
{
    const size_t first = units->count;
    struct answer answer;
    answer_begin(&answer, query);
    const bool ok = links_reply(&answer.query, selection, NULL, all_rows);
    gather(units, &answer, &selection->links);
    blocks_add_answer(blocks, "{\"reply\":", &answer, ok);
    add_keys_and_phases(blocks, units, first);
    blocks_finish(blocks, "}", "links");
    reply_release(&answer.reply);
}

static void add_group_list(struct blocks *blocks, const struct query *query, struct selection *selection,
                           enum unit_grouping grouping, const char *id)
{
    struct answer answer;
    answer_begin(&answer, query);
    blocks_add_answer(blocks, "{\"reply\":", &answer,
                      units_reply(&answer.query, selection, grouping, NULL, all_rows));
    blocks_finish(blocks, "}", id);
    reply_release(&answer.reply);
}

struct report_units report_add_units(struct blocks *blocks, struct query *query, struct selection *selection)
{
    struct report_units units = {0};
    add_unit_list(blocks, query, selection, &units);
    if (selection->links.count)
        add_link_list(blocks, query, selection, &units);
    add_group_list(blocks, query, selection, UNITS_BY_DIRECTORY, "units-dir");
    add_group_list(blocks, query, selection, UNITS_BY_TARGET, "units-target");
    for (size_t i = 0; i < units.count; i++)
        arena_adopt(query->arena, units.items[i].compiles.items);
    arena_adopt(query->arena, units.items);
    return units;
}
