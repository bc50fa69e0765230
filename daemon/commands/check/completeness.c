#include "commands/check/completeness.h"

#include "analysis/budget/lines.h"
#include "buildtally/file.h"
#include "commands/currency.h"
#include "commands/edits.h"
#include "store/names.h"
#include "store/versions.h"

/* A damaged file that no source is known for may be no trace at all. */
static bool matters(struct query *query, const struct judged_state *state, const struct state_entry *unit)
{
    if (text_ends(unit->trace, LINK_TRACE_EXTENSION) || (unit->status == UNIT_DAMAGED && !unit->source))
        return false;
    return !state->budget ||
           budget_covers(
               state->budget,
               state_entry_path(unit, state->selection->database->layout.build_prefix, query->arena));
}

static void judge_unit(struct query *query, const struct judged_state *state, const struct state_entry *unit,
                       enum currency currency, struct shortfalls *shortfalls)
{
    if (currency == CURRENCY_CURRENT || currency == CURRENCY_NONE || !matters(query, state, unit))
        return;
    const bool has_object = unit->status == UNIT_UNTRACED || unit->status == UNIT_VANISHED;
    shortfalls_add(shortfalls, state->side,
                   currency == CURRENCY_CARRIED_OVER ? SHORTFALL_CACHED
                   : currency == CURRENCY_OUTDATED   ? SHORTFALL_OUTDATED
                   : has_object                      ? SHORTFALL_UNMEASURED
                                                     : SHORTFALL_UNBUILT,
                   unit->name);
}

/* A build is outdated through its units, or else through a generator. */
static bool missed_generator(struct query *query, const struct ref *ref)
{
    if (!ref->build.outdated)
        return false;
    const struct state_entries all =
        database_entries(ref->database, ENTRIES_OF_STATE, ref->build.id, query->arena);
    for (size_t i = 0; i < all.count; i++)
        if (unit_currency(all.items[i].status) == CURRENCY_OUTDATED)
            return false;
    return true;
}

static void name_edits(struct query *query, const struct judged_state *state, struct shortfalls *shortfalls)
{
    const struct strings inputs = edits_find_configure_inputs(query, state->ref);
    for (size_t i = 0; i < inputs.count; i++)
        shortfalls_add(shortfalls, NEW, SHORTFALL_CONFIGURE, inputs.items[i]);
    if (!shortfalls->names[NEW][SHORTFALL_OUTDATED].count)
        return;
    const struct edits edits = edits_find(query, state->selection);
    shortfalls->edited_files = edits.count;
    if (edits.count)
        shortfalls_add(shortfalls, NEW, SHORTFALL_EDITED, edits.example);
}

void completeness_of_state(struct query *query, const struct judged_state *state,
                           struct shortfalls *shortfalls)
{
    const struct state_entries *units = &state->selection->units;
    const struct state_entries *left_out = &state->selection->left_out;
    const enum currency *today =
        state->is_present ? currency_of_state(query, state->selection).of_units : NULL;
    for (size_t i = 0; i < units->count; i++)
        judge_unit(query, state, &units->items[i], today ? today[i] : unit_currency(units->items[i].status),
                   shortfalls);
    for (const struct state_entry *unit = left_out->items; unit < VECTOR_END(left_out); unit++)
        judge_unit(query, state, unit, unit_currency(unit->status), shortfalls);
    if (!units->count && state->side == NEW)
        shortfalls_add(shortfalls, NEW, SHORTFALL_EMPTY, "");
    if (missed_generator(query, state->ref))
        shortfalls_add(shortfalls, state->side, SHORTFALL_GENERATOR, "");
    if (state->is_present)
        name_edits(query, state, shortfalls);
}

/* Of a compile's flags and the content of its inputs, alike in every database. 0 where any is not known. */
static uint64_t digest_inputs(struct store *store, const struct compile *compile)
{
    struct arena arena = {0};
    struct ids versions = {0};
    store_set(store, compile->inputs, &versions);
    bool is_known = compile->flags && versions.count;
    uint64_t sum =
        is_known ? digest_optional_text(store_name(store, SPAN_OTHER, compile->flags, &arena)).low : 0;
    for (size_t i = 0; is_known && i < versions.count; i++) {
        struct version version;
        is_known = store_version(store, versions.items[i], &version, &arena) && version.hash != HASH_UNKNOWN;
        sum += is_known ? (uint64_t)version.hash : 0;
    }
    free(versions.items);
    arena_release(&arena);
    return is_known ? sum | 1 : 0;
}

/* Behind a cache, a step that only ninja's log tells of may have been a hit, whose time says nothing. */
static bool may_be_hit(const struct selection *state, const struct state_entry *unit)
{
    return state->database->layout.launcher && compile_is_untraced(&unit->compile) &&
           !unit->compile.is_recorded;
}

static bool have_same_inputs(const struct diff_result *diff, const struct state_entry *old,
                             const struct state_entry *new)
{
    if (old->compile.fingerprint == new->compile.fingerprint)
        return true;
    const uint64_t digest = digest_inputs(diff->states[OLD].database->store, &old->compile);
    return digest && digest == digest_inputs(diff->states[NEW].database->store, &new->compile);
}

static void judge_pairs(const struct diff_result *diff, struct shortfalls *shortfalls)
{
    for (size_t i = 0; i < diff->states[NEW].units.count; i++) {
        const struct state_entry *pair[SIDE_COUNT] = {diff->matching.matches[NEW][i].other,
                                                      &diff->states[NEW].units.items[i]};
        for (enum side side = OLD; side < SIDE_COUNT; side++)
            if (pair[side] && may_be_hit(&diff->states[side], pair[side]) &&
                !(pair[OLD] && have_same_inputs(diff, pair[OLD], pair[NEW])))
                shortfalls_add(shortfalls, side, SHORTFALL_UNMEASURED, pair[side]->name);
    }
}

/* With no list of its units, a partial build in a new directory would look like a smaller project. */
static void judge_removed_units(struct query *query, const struct diff_result *diff,
                                struct shortfalls *shortfalls)
{
    const struct layout *layout = &diff->states[NEW].database->layout;
    if (layout->planned || diff->states[OLD].database == diff->states[NEW].database)
        return;
    for (size_t i = 0; i < diff->matching.removed.count; i++) {
        const struct state_entry *unit = diff->matching.removed.items[i];
        const char *path = unit->source ? roots_locate(&layout->roots, unit->source, query->arena) : NULL;
        if (path && file_exists(path))
            shortfalls_add(shortfalls, NEW, SHORTFALL_UNLISTED, unit->name);
    }
}

void completeness_of_diff(struct query *query, const struct diff_result *diff, bool is_present,
                          struct shortfalls *shortfalls)
{
    const struct matching *matching = &diff->matching;
    for (enum side side = OLD; side < SIDE_COUNT; side++)
        completeness_of_state(query,
                              &(struct judged_state){&diff->refs[side], &diff->states[side], side,
                                                     is_present && side == NEW, NULL},
                              shortfalls);
    /* An optional unit is missed only where the other side built it. */
    for (size_t i = 0; i < matching->missing.count; i++)
        if (matching->missing.items[i].status == UNIT_OPTIONAL)
            shortfalls_add(shortfalls, NEW, SHORTFALL_UNBUILT, matching->missing.items[i].name);
    const bool has_named_gaps =
        shortfalls->names[OLD][SHORTFALL_UNBUILT].count || shortfalls->names[OLD][SHORTFALL_UNMEASURED].count;
    for (size_t i = 0; !has_named_gaps && i < matching->newly_built.count; i++)
        shortfalls_add(shortfalls, OLD, SHORTFALL_UNBUILT, matching->newly_built.items[i].name);
    judge_pairs(diff, shortfalls);
    for (size_t i = 0; i < diff->unpriced.count; i++)
        shortfalls_add(shortfalls, NEW, SHORTFALL_UNPRICED, diff->unpriced.items[i]);
    if (is_present)
        judge_removed_units(query, diff, shortfalls);
}
