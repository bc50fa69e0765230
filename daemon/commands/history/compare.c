#include "commands/history/compare.h"

#include "buildtally/file.h"
#include "formats/source.h"
#include "model/symbol/symbol.h"
#include "store/versions.h"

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

static void look_up_include_line(struct store *store, struct cause *cause, struct arena *arena)
{
    struct version includer;
    if (!store_version(store, cause->includer_version, &includer, arena))
        return;
    for (struct include_line include; source_next_include(&includer.includes, &include);) {
        const char *name = path_sure_end(arena, arena_copy(arena, include.name.bytes, include.name.length));
        if (text_same(cause->name, name) || text_ends(cause->name, arena_format(arena, "/%s", name))) {
            cause->line = include.line;
            cause->spelling = arena_copy(arena, include.spelling.bytes, include.spelling.length);
            return;
        }
    }
}

/* `causes` is scratch space. */
static void compare_pair(struct pair_loader *loader, struct comparison *comparison,
                         const struct changes *changes, struct causes *causes)
{
    if (!comparison_add_pair(comparison, changes))
        return;
    struct arena arena = {0};
    pair_load_spans(loader);
    comparison_find_causes(comparison, changes, causes, &arena);
    for (struct cause *cause = causes->items; cause < VECTOR_END(causes); cause++) {
        const struct database *database = loader->databases[cause->side];
        if (cause->function)
            cause->name = database_name(database, SPAN_FUNCTION, cause->function, &arena);
        if (cause->includer_version)
            look_up_include_line(database->store, cause, &arena);
    }
    comparison_add_causes(comparison, causes);
    arena_release(&arena);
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

static void look_up_templates(const struct pair_loader *loader, struct causes *causes, struct arena *arena)
{
    struct template_delta *deltas = causes->templates.items;
    struct map firsts = {0}; /* By name, so that each is kept once. */
    struct buffer scratch = {0};
    for (size_t i = 0; i < causes->templates.count; i++) {
        const struct database *database = loader->databases[template_delta_side(&deltas[i])];
        struct arena temporary = {0};
        struct slice groups[SYMBOL_GROUP_COUNT];
        symbol_groups(slice_of(database_name(database, SPAN_TEMPLATE, deltas[i].id, &temporary)), &scratch,
                      groups);
        const struct slice name = groups[SYMBOL_TEMPLATE];
        const size_t first = map_intern_index(&firsts, digest_of(name.bytes, name.length, 0), i);
        deltas[i].template_name =
            first < i ? deltas[first].template_name : arena_copy(arena, name.bytes, name.length);
        arena_release(&temporary);
    }
    free(scratch.items);
    map_release(&firsts);
}

struct comparison compare_units(struct pair_loader *loader, const struct matching *matching,
                                struct arena *arena)
{
    const struct state_entries *units = &matching->states[NEW].units;
    struct comparison comparison = {.arena = arena};
    struct causes scratch = {0};
    for (size_t i = 0; i < units->count; i++) {
        const struct state_entry *old = matching->matches[NEW][i].other;
        if (old && old->compile.fingerprint != units->items[i].compile.fingerprint) {
            const struct changes changes = pair_load(loader, old, &units->items[i]);
            compare_pair(loader, &comparison, &changes, &scratch);
        }
    }
    free(scratch.items);
    free(scratch.templates.items);
    for (size_t i = 0; i < matching->added.count; i++)
        compare_added_unit(loader, &comparison, matching->added.items[i]);
    for (size_t i = 0; i < matching->removed.count; i++)
        comparison_add_removed_unit(&comparison, matching->removed.items[i]);
    comparison_sum(&comparison);
    look_up_templates(loader, &comparison.causes, arena);
    comparison_finish(&comparison);
    return comparison;
}
