/* Choosing what to precompile for a group of units that are compiled alike. */
#pragma once

#include "analysis/pch_survey.h"

/* A costly header that could be precompiled once it has a guard. */
struct unguarded_header {
    const char *key;        /* NULL if there is none. */
    struct strings headers; /* Those that it may need, and then itself. */
    int64_t saving_us;      /* On top of the other headers. */
};

struct pch_choice {
    struct strings headers;     /* In an order in which they compile. */
    int64_t saving_us;          /* After building it; negative for a loss. */
    struct strings own_headers; /* Keys, in the order in which sources include them. Not in the saving. */
    struct unguarded_header unguarded;
    struct ids covered;      /* The files that `headers` bring in. */
    int64_t unity_saving_us; /* What batches would save of parsing instead. */
};

/* A macro of the project rules out the headers that it configures. But only `configuring` of the group's
 * `units` see such a macro. If it pays more to exempt those, this lets the headers back in and returns true.
 */
bool pch_trade_units_for_headers(struct pch_survey *survey, int64_t units, int64_t configuring);
/* Chooses among stable headers, since an edit of a precompiled one rebuilds the whole target. Empties the
 * survey. `total_us` is the group's compile time. The result belongs to `arena`. */
struct pch_choice pch_choose(struct pch_survey *survey, int64_t units, int64_t total_us, struct arena *arena);
