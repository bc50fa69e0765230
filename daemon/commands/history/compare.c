#include "commands/history/compare.h"

#include "commands/history/compare_includes.h"
#include "model/symbol/symbol.h"

struct matching compare_match_units(const struct selection states[SIDE_COUNT], struct arena *arena)
{
    struct matching matching =
        matching_begin((struct diff_state){states[OLD].units, states[OLD].left_out},
                       (struct diff_state){states[NEW].units, states[NEW].left_out}, arena);
    for (enum side side = OLD; side < SIDE_COUNT; side++) {
        struct store *store = states[side].database->store;
        for (size_t i = 0; i < states[side].units.count; i++)
            if (matching_needs_work(&matching, side, i) &&
                !work_summarise(store_spans(store, states[side].units.items[i].compile.id, SPAN_PASS),
                                &matching.matches[side][i].work))
                store_report_damage(store);
    }
    matching_finish(&matching);
    return matching;
}

/* `parts` is scratch space. */
static void compare_pair(struct pair_loader *loader, struct comparison *comparison,
                         const struct changes *changes, struct parts *parts)
{
    if (!comparison_add_pair(comparison, changes))
        return;
    struct arena arena = {0};
    if (changes->is_traced)
        pair_load_spans(loader);
    else
        compare_find_includers(loader, changes);
    comparison_split_pair(comparison, changes, parts, &arena);
    for (struct part *part = parts->items; part < VECTOR_END(parts); part++)
        if (part->includer_version)
            compare_find_include_line(loader, part, &arena);
    comparison_add_parts(comparison, parts);
    arena_release(&arena);
}

/* Either the precompiled headers, or all the other units. */
static void compare_pairs_of(struct pair_loader *loader, struct comparison *comparison,
                             const struct matching *matching, bool is_pch)
{
    const struct state_entries *units = &matching->states[NEW].units;
    struct parts scratch = {0};
    for (size_t i = 0; i < units->count; i++) {
        const struct state_entry *old = matching->matches[NEW][i].other;
        const struct state_entry *new = &units->items[i];
        if (old && old->compile.fingerprint != new->compile.fingerprint &&unit_is_pch(new) == is_pch) {
            const struct changes changes = pair_load(loader, old, new);
            compare_pair(loader, comparison, &changes, &scratch);
        }
    }
    parts_release(&scratch);
}

static void compare_added_unit(struct pair_loader *loader, struct comparison *comparison,
                               struct added_unit added)
{
    struct changes changes;
    if (added.reference) {
        changes = pair_load(loader, added.reference, added.unit);
        pair_load_spans(loader);
    }
    comparison_add_new_unit(comparison, added.unit, added.reference ? &changes : NULL);
}

static void look_up_details(const struct pair_loader *loader, struct parts *sums, struct arena *arena)
{
    struct detail *details = sums->details.items;
    struct map firsts = {0}; /* By name, so that each is kept once. */
    struct buffer scratch = {0};
    for (size_t i = 0; i < sums->details.count; i++) {
        struct arena temporary = {0};
        struct slice name = slice_of(
            database_name(loader->databases[details[i].side], details[i].kind, details[i].id, &temporary));
        if (details[i].kind == SPAN_TEMPLATE) {
            struct slice groups[SYMBOL_GROUP_COUNT];
            symbol_groups(name, &scratch, groups);
            name = groups[SYMBOL_TEMPLATE];
        }
        const size_t first = map_intern_index(&firsts, digest_of(name.bytes, name.length, 0), i);
        details[i].name = first < i ? details[first].name : arena_copy(arena, name.bytes, name.length);
        arena_release(&temporary);
    }
    free(scratch.items);
    map_release(&firsts);
}

struct comparison compare_units(struct pair_loader *loader, const struct matching *matching,
                                struct arena *arena)
{
    struct comparison comparison = {.arena = arena};
    compare_pairs_of(loader, &comparison, matching, true);
    compare_pairs_of(loader, &comparison, matching, false);
    comparison_add_removed_units(&comparison, matching);
    for (size_t i = 0; i < matching->added.count; i++)
        compare_added_unit(loader, &comparison, matching->added.items[i]);
    comparison_test(&comparison);
    look_up_details(loader, &comparison.sums, arena);
    comparison_finish(&comparison);
    return comparison;
}

int64_t compare_cost_us(const struct selection *state)
{
    int64_t sum_us = 0;
    for (size_t i = 0; i < state->units.count; i++)
        sum_us += compile_cost_us(&state->units.items[i].compile);
    return sum_us;
}
