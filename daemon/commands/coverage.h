/* Saying what an answer does not cover, and why. */
#pragma once

#include "commands/selection.h"

struct coverage {
    int64_t counts[UNIT_STATUS_COUNT];
    const char *examples[UNIT_STATUS_COUNT]; /* The alphabetically first name of each. */
    int64_t unrepaired_units;                /* Their header spans may be swapped. */
    int64_t without_trace;                   /* Of the project's units. */
};

/* Of a loaded selection. */
struct coverage coverage_of(const struct selection *selection);
/* Notes on swapped header spans, compiler caches and build files that could not be read. */
void coverage_add_warnings(struct query *query, const struct selection *selection,
                           const struct coverage *coverage);
/* The same, after notes on units that have no trace or a stale one. */
void coverage_add_notes(struct query *query, const struct selection *selection,
                        const struct coverage *coverage);
/* If nothing is selected, says why and what to do, and returns true. */
bool coverage_explain_empty(struct query *query, struct selection *selection);
/* For an object that a compiler cache restored. */
void coverage_hint_at_cache(struct query *query, const struct layout *layout);
