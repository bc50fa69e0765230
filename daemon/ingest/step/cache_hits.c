#include "ingest/step/cache_hits.h"

#include "store/versions.h"

static bool may_be_hit(const struct units *units, const struct unit *unit)
{
    const struct stored_unit *stored = &unit->stored;
    const struct compile *compile = &stored->compile;
    if (!compile->id || compile->kind == COMPILE_LINK || unit->is_dropped ||
        stored->last_step != LAST_STEP_IN_TRACE)
        return false;
    if (stored->content == CONTENT_COMPILE)
        return unit_is_stale(units, unit);
    const bool asks_for_trace = unit->command ? unit->command->has_time_trace
                                              : !build_files_tree_of(units->files, stored->trace)->listed_us;
    /* An object that is no newer is the one that the compile made, and someone has deleted its trace. */
    return (stored->content == CONTENT_NONE || stored->content == CONTENT_PREPROCESS) && asks_for_trace &&
           unit->output_ns - STALE_AFTER_NS > (compile->began_us + compile->total_us) * 1000;
}

/* If those files have the content that some compile saw, that compile would have read no others now. */
static void assume_last_inputs(struct step_facts *facts, const struct unit *unit, struct compile *hit)
{
    struct store *store = facts->units->names->store;
    struct ids files = {0};
    store_set(store, unit->stored.compile.inputs, &files);
    for (size_t i = 0; i < files.count; i++)
        files.items[i] = store_version_file(store, files.items[i]);
    step_facts_set_inputs(facts, unit, hit, &files);
    free(files.items);
}

bool cache_hits_find_compile(struct step_facts *facts, struct unit *unit, struct compile *hit)
{
    struct compile found;
    if (!hit->inputs && hit->is_recorded)
        assume_last_inputs(facts, unit, hit);
    if (unit->command &&
        hit->began_us > build_files_tree_of(facts->units->files, unit->stored.trace)->listed_us) {
        unit->is_unsaved |= unit->stored.flags_digest != unit->command->flags_digest;
        unit->stored.flags_digest = unit->command->flags_digest;
    }
    if (!hit->inputs || !store_find_same_inputs(facts->units->names->store, unit->stored.id, hit, &found))
        return false;
    if (found.id != unit->stored.compile.id) {
        unit->stored.compile = found;
        unit->is_unsaved = true;
    }
    return true;
}

static void find_identical_compile(struct step_facts *facts, struct unit *unit)
{
    struct compile hit = {.began_us = unit->output_ns / 1000};
    step_facts_attach(facts, unit, &hit);
    unit->hit_checked_ns = hit.inputs || !facts->awaits_inputs ? unit->output_ns : 0;
    unit->has_identical_compile = cache_hits_find_compile(facts, unit, &hit);
}

void cache_hits_check(struct step_facts *facts, struct unit *unit)
{
    unit->is_restored = false;
    /* A build that asks for traces has run since the step that was recorded, so its files tell again. */
    if (unit->stored.last_step > LAST_STEP_KEPT && unit->command && unit->command->has_time_trace &&
        unit_is_stale(facts->units, unit)) {
        unit->stored.last_step = LAST_STEP_IN_TRACE;
        unit->is_unsaved = true;
    }
    if (!may_be_hit(facts->units, unit))
        return;
    if (unit->hit_checked_ns != unit->output_ns)
        find_identical_compile(facts, unit);
    if (unit->stored.content == CONTENT_COMPILE)
        return;
    /* With no identical compile and no sign of a cache, it may just have been built without -ftime-trace. */
    const bool has_cache =
        facts->units->files->commands.launcher || unit->stored.content == CONTENT_PREPROCESS;
    unit->is_restored = unit->has_identical_compile || (has_cache && unit->stored.compile.role == ROLE_GOOD);
}
