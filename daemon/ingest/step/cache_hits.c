#include "ingest/step/cache_hits.h"

static bool may_be_hit(const struct units *units, const struct unit *unit)
{
    const struct stored_unit *stored = &unit->stored;
    const struct compile *compile = &stored->compile;
    if (!compile->id || compile->kind == COMPILE_LINK || unit->is_dropped)
        return false;
    if (stored->content == CONTENT_COMPILE)
        return unit_is_stale(units, unit);
    const bool asks_for_trace =
        unit->command ? unit->command->has_time_trace : !units->files->commands.entries.count;
    /* An object that is no newer is the one that the compile made, and someone has deleted its trace. */
    return (stored->content == CONTENT_NONE || stored->content == CONTENT_PREPROCESS) && asks_for_trace &&
           unit->output_ns - STALE_AFTER_NS > (compile->began_us + compile->total_us) * 1000;
}

static void find_identical_compile(struct step_facts *facts, struct unit *unit)
{
    struct compile hit = {.began_us = unit->output_ns / 1000};
    struct compile found;
    step_facts_attach(facts, unit, &hit);
    unit->hit_checked_ns = hit.inputs || !facts->awaits_inputs ? unit->output_ns : 0;
    unit->has_identical_compile =
        hit.inputs && store_find_same_inputs(facts->units->names->store, unit->stored.id, &hit, &found);
    if (unit->has_identical_compile && found.id != unit->stored.compile.id) {
        unit->stored.compile = found;
        unit->is_unsaved = true;
    }
}

void cache_hits_check(struct step_facts *facts, struct unit *unit)
{
    unit->is_restored = false;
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
