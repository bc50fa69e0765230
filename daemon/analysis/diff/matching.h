/* Which unit of one state is which of another. */
#pragma once

#include "analysis/diff/pair.h"

struct diff_state {
    struct state_entries units;    /* Those with a compile. */
    struct state_entries left_out; /* Those without. */
};

/* A compile's event counts in short. A renamed unit keeps them. */
struct work_summary {
    uint64_t digest;
    int64_t events;
};

struct unit_match {
    const struct state_entry *other; /* The same unit in the other state, or NULL. */
    struct work_summary work;
};

struct added_unit {
    const struct state_entry *unit;
    const struct state_entry *reference; /* An old unit to measure load against; NULL if there are none. */
};

/* All its arrays belong to `arena`. */
struct matching {
    struct arena *arena;
    struct diff_state states[SIDE_COUNT];
    struct unit_match *matches[SIDE_COUNT]; /* One for each of that side's units. */

    /* Set by matching_finish(). */
    VECTOR(struct added_unit) added;
    VECTOR(const struct state_entry *) removed;
    struct state_entries missing;     /* The new state has no figures for these, though it should. */
    struct state_entries newly_built; /* The old state had none for these. */
};

/* Matches units by trace, then by source path, then by file name. */
struct matching matching_begin(struct diff_state old, struct diff_state new, struct arena *arena);
/* Whether matching_finish() will use this unit's `work`, which the caller then sets. */
bool matching_needs_work(const struct matching *matching, enum side side, size_t index);
/* Of a compile's packed SPAN_PASS records. False if they are damaged. */
bool work_summarise(struct slice records, struct work_summary *work);
/* Matches the rest by their work, and sorts out what is left. */
void matching_finish(struct matching *matching);
