/* A compiler cache restores an object without a trace. The unit then keeps the real compile that describes
 * the object best: one that was made from the same files and flags, or else its last. */
#include "ingest/session.h"

static bool may_be_hit(const struct ingest *ingest, const struct unit *unit)
{
    const struct stored_unit *stored = &unit->stored;
    const struct compile *compile = &stored->compile;
    if (!compile->id || compile->kind == COMPILE_LINK || unit->is_dropped)
        return false;
    if (stored->content == CONTENT_COMPILE)
        return unit_is_stale(ingest, unit);
    const bool asks_for_trace = unit->plan ? unit->plan->has_time_trace : !ingest->plan.entries.count;
    /* An object that is no newer is the one that the compile made, and someone has deleted its trace. */
    return (stored->content == CONTENT_NONE || stored->content == CONTENT_PREPROCESS) && asks_for_trace &&
           unit->output_ns - STALE_AFTER_NS > (compile->began_us + compile->total_us) * 1000;
}

static void find_maker(struct ingest *ingest, struct unit *unit)
{
    struct compile hit = {.began_us = unit->output_ns / 1000};
    struct compile maker;
    attach_known(ingest, unit, &hit);
    unit->hit_ns = hit.inputs || !ingest->awaits_inputs ? unit->output_ns : 0;
    unit->has_maker = hit.inputs && store_find_maker(ingest->store, unit->stored.id, &hit, &maker);
    if (unit->has_maker && maker.id != unit->stored.compile.id) {
        unit->stored.compile = maker;
        unit->is_unsaved = true;
    }
}

void cache_hits_look(struct ingest *ingest, struct unit *unit)
{
    unit->is_restored = false;
    if (!may_be_hit(ingest, unit))
        return;
    if (unit->hit_ns != unit->output_ns)
        find_maker(ingest, unit);
    if (unit->stored.content == CONTENT_COMPILE)
        return;
    /* Other inputs need some sign of a cache, or the object may just have been compiled without the flag. */
    const bool has_cache = ingest->plan.launcher || unit->stored.content == CONTENT_PREPROCESS;
    unit->is_restored = unit->has_maker || (has_cache && unit->stored.compile.role == ROLE_GOOD);
}
