/* Choosing what to precompile for a group of units that are compiled alike. */
#pragma once

#include "analysis/include_order.h"

struct pch_arc {
    uint32_t to;
    uint32_t next;    /* The next from the same file, or NO_INDEX. */
    bool is_doubtful; /* It is inside an #if, and no unit shows that the compiler takes it. */
    uint32_t traces;  /* The units that show it, where only traces do; else 0. */
};

struct pch_file {
    int64_t self_us; /* In all the group's units. */
    uint32_t users;
    uint32_t first_arc;
    uint32_t last_walk;
    const char *name;           /* For between angle brackets; NULL unless it is a candidate. */
    const char *unguarded_name; /* The same, for one that would be if it had a guard. */
    bool is_stable;
    bool is_covered;    /* A header that was chosen includes it. */
    bool is_enclosed;   /* The project includes it inside braces, so it cannot be included elsewhere. */
    bool is_configured; /* By a macro of the project; or it includes such a file. */
    bool is_direct;     /* A line of the project includes it. */
    bool may_be_edited; /* It is the project's, and git does not show that it is rarely edited. */
    const char *key;    /* Of a candidate. */
    /* For a guarded header of the project: how many lines of sources include it, and their numbers' sum. */
    uint32_t source_lines, line_sum;
    /* The shortest list of headers that some unit includes before it: a range of pch_survey.direct_files. */
    uint32_t first_predecessor, predecessor_count;
};

/* What the group's units include. A zeroed one is empty, and can be used for one group after another. */
struct pch_survey {
    VECTOR(struct pch_file) files;
    struct ids touched; /* The group's files. */
    struct ids walked;
    VECTOR(struct pch_arc) arcs;
    struct index_table last_groups; /* By directive: the last group that has it as an arc. */
    struct ids direct_files;        /* What the project includes, unit by unit and in order. */
    struct map traced_arcs;         /* Positions in `arcs`, by their ends. */
    uint32_t groups, walks;
    const char *configured_example; /* A candidate of any group that a macro ruled out, or NULL. */
    bool is_gcc;                    /* It compiles the group. */
};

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

/* Adds the current unit, whose stable headers are `order`. */
void pch_survey_add(struct pch_survey *survey, struct include_graph *graph, const struct outlines *outlines,
                    const struct inclusions *order);
/* Chooses among stable headers, since an edit of a precompiled one rebuilds the whole target. Empties the
 * survey. `total_us` is the group's compile time. The result belongs to `arena`. */
struct pch_choice pch_choose(struct pch_survey *survey, int64_t units, int64_t total_us, struct arena *arena);
void pch_survey_release(struct pch_survey *survey);

/* Whether it needs no quoting in CMake, Meson, a shell and an #include line. */
bool pch_is_plain_name(const char *name);
