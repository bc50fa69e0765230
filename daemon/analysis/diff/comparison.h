/* What changed between two states, added up unit by unit. docs/history.md explains the method. */
#pragma once

#include "analysis/diff/matching.h"
#include "analysis/diff/naming.h"
#include "analysis/diff/setup.h"

/* A unit that did other work, or read other files. A side that lacks it is NULL. */
struct changed_unit {
    const struct state_entry *entries[SIDE_COUNT];
    double load_factor; /* How many times as long the same work took on the new side. */
};

/* The recompiled units of one build whose load is known: their wall time, and the same on the old clock. */
struct build_load {
    double wall_us, scaled_us;
};

/* Zero it and set `arena`, which will own the causes' texts. Then call the functions below in their order. */
struct comparison {
    struct arena *arena;
    struct causes causes; /* Largest first. */
    int64_t delta_us;     /* Their sum, on the clock of compile_cost_us(old). */
    VECTOR(struct changed_unit) changed;
    int64_t recompiled, with_other_work, without_dependencies;
    int64_t untraced, with_unknown_load; /* Of the units in `changed`. */
    struct strings unpriced; /* The names of those whose change has no price. The arena will own the list. */
    struct changed_unit renamed; /* One pair whose sources have other names, if there is any. */
    int64_t renamed_count;

    struct parts sums;
    struct map parts_by_key, details_by_key;
    struct pch_changes pch;
    struct map lone_units; /* The kinds of unit that each target gained or lost. */
    VECTOR(struct build_load) loads;
    struct map loads_by_build;
};

/* Counts a recompiled unit; precompiled headers come first. If this returns true, give the pair its spans,
 * and call the next two. */
bool comparison_add_pair(struct comparison *comparison, const struct changes *changes);
/* Replaces `parts` with the unit's. They have lines for the caller to look up, and texts that may be in
 * `arena`. */
void comparison_split_pair(struct comparison *comparison, const struct changes *changes, struct parts *parts,
                           struct arena *arena);
void comparison_add_parts(struct comparison *comparison, const struct parts *parts);

void comparison_add_removed_units(struct comparison *comparison, const struct matching *matching);
/* `reference` is of a pair, with its spans, of some old unit and this one; or NULL. */
void comparison_add_new_unit(struct comparison *comparison, const struct state_entry *unit,
                             const struct changes *reference);

/* Decides what may be real. The caller then looks up the names of the details that are left in `sums`. */
void comparison_test(struct comparison *comparison);
/* Sets `causes` and `delta_us`. */
void comparison_finish(struct comparison *comparison);
void comparison_release(struct comparison *comparison);
