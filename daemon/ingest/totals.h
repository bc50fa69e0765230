/* Changes to the current state's totals, gathered in memory until the next commit. */
#pragma once

#include "store/compiles.h"
#include "store/versions.h"

/* Zero it, then set `store`. */
struct totals {
    struct store *store;
    struct tally changes[RANKED_KIND_COUNT];
    VECTOR(int32_t) user_changes; /* By version. */
    struct ids changed_versions, set;
    struct version_uses uses; /* A copy of the stored ones, as far as they have been asked for. */
};

/* Takes `counted` out and puts `wanted` in; an id of 0 is no compile. Only what differs is touched, so it
 * also serves when something has been attached. `packed` is the spans of `wanted` where they are at hand,
 * else NULL. */
void totals_replace(struct totals *totals, const struct compile *counted, const struct compile *wanted,
                    const struct packed *packed);
/* Adds or subtracts one kind of a counted compile's spans, around a change to them. */
void totals_fold_stored(struct totals *totals, const struct compile *compile, enum span_kind kind,
                        int32_t sign);
void totals_store(struct totals *totals);
/* As of the last totals_store(). */
const struct version_uses *totals_version_uses(struct totals *totals);
void totals_release(struct totals *totals);
