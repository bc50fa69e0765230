/* What changed between two states, added up unit by unit. docs/history.md explains the method. */
#pragma once

#include "analysis/diff/changes.h"
#include "analysis/diff/template_deltas.h"

/* A unit that really did other work. A side that lacks it is NULL. */
struct changed_unit {
    const struct state_entry *entries[SIDE_COUNT];
    double load_factor;
};

/* Zero it and set `arena`, which will own the causes' texts. Then call the functions below in their order. */
struct comparison {
    struct arena *arena;
    struct causes causes; /* In the end, largest first. */
    int64_t delta_us;
    VECTOR(struct changed_unit) changed;
    int64_t recompiled, without_dependencies;
    struct changed_unit renamed; /* One pair whose sources have other names, if there is any. */
    int64_t renamed_count;

    int64_t control_us[SIDE_COUNT]; /* The time of work that was the same on both sides. */
    int64_t spikes_us, spike_count;
    uint32_t units_added_up;
    struct map causes_by_key;
    struct template_sides template_sides;
};

/* Counts a recompiled unit. If this returns true, give the pair its spans, and call the next two. */
bool comparison_add_pair(struct comparison *comparison, const struct changes *changes);
/* Replaces `causes` with the unit's. They have ids for the caller to look up, and texts that may be in
 * `arena`. */
void comparison_find_causes(struct comparison *comparison, const struct changes *changes,
                            struct causes *causes, struct arena *arena);
void comparison_add_causes(struct comparison *comparison, const struct causes *causes);

/* `reference` is of a pair, with its spans, of some old unit and this one; or NULL. */
void comparison_add_new_unit(struct comparison *comparison, const struct state_entry *unit,
                             const struct changes *reference);
void comparison_add_removed_unit(struct comparison *comparison, const struct state_entry *unit);

/* Sets each `delta_us`. The caller then looks up the names of the template deltas that are left. */
void comparison_sum(struct comparison *comparison);
/* Names and sorts the causes. */
void comparison_finish(struct comparison *comparison);
void comparison_release(struct comparison *comparison);
