/* Saying what an answer does not cover, and why. */
#pragma once

#include "commands/selection.h"

struct unit_count {
    int64_t count, total_us;
    const char *example; /* The alphabetically first name. */
};

struct coverage {
    int64_t counts[UNIT_STATUS_COUNT];
    const char *examples[UNIT_STATUS_COUNT]; /* The alphabetically first name of each. */
    int64_t unrepaired_units;                /* Their header spans may be swapped. */
    int64_t without_trace;                   /* Of the project's units. */
    struct unit_count untraced;              /* Those that count, with only their step's time. */
    struct unit_count lacking_job[UNTRACED_JOB_COUNT];
    const char *no_trace_reason; /* Of some unit that has none; NULL if none is known. */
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
/* For a command that needs spans. Says which units have none and why, and returns true if that is all. */
bool coverage_explain_no_spans(struct query *query, struct selection *selection);
/* The same result, in silence. */
bool coverage_has_no_spans(struct query *query, struct selection *selection);
/* For a sum over a loaded selection, if it adds whole steps' times to those of traces. */
void coverage_note_mixed_times(struct query *query, const struct selection *selection);
/* For an object that a compiler cache restored. */
void coverage_hint_at_cache(struct query *query, const struct layout *layout);
