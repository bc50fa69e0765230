/* Choosing what to precompile for a group of units that are compiled alike. */
#pragma once

#include "analysis/pch_survey.h"

/* A costly header that could be precompiled once it has a guard. */
struct unguarded_header {
    const char *key;        /* NULL if there is none. */
    struct strings headers; /* Those that it may need, and then itself. */
    int64_t saving_us;      /* On top of the other headers. */
};

struct pch_group {
    int64_t units, total_us;
    /* The units in which a macro of the project configures a stable header, and their share of the time in
     * those. */
    int64_t units_with_macro;
    double share_with_macro;
    bool may_exempt; /* Any unit can be made to do without the precompiled header. */
};

struct pch_choice {
    struct strings headers;     /* In an order in which they compile. */
    int64_t saving_us;          /* After building it; negative for a loss. */
    bool exempts_macros;        /* The units with a macro must be exempt, and the saving still counts them. */
    struct strings own_headers; /* Keys, in the order in which sources include them. */
    int64_t own_saving_us;      /* What those add. */
    struct unguarded_header unguarded;
    struct ids covered;      /* The files that `headers` bring in. */
    int64_t unity_saving_us; /* What batches would save of parsing instead. */
};

/* Chooses among stable headers, since an edit of a precompiled one rebuilds the whole target. Empties the
 * survey. The result belongs to `arena`. */
struct pch_choice pch_choose(struct pch_survey *survey, const struct pch_group *group, struct arena *arena);
