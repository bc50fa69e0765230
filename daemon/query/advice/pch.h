/* Choosing what to precompile for a group of units that are compiled alike. */
#pragma once

#include "query/advice/include_graph.h"

struct pch_arc {
    uint32_t to;
    uint32_t next;    /* From the same file. Arcs are counted from 1. */
    bool is_doubtful; /* It is inside an #if, and no unit shows that the compiler takes it. */
};

struct pch_file {
    int64_t self_us; /* In all the group's units. */
    uint32_t users;
    uint32_t first_arc;
    uint32_t last_walk;
    const char *name; /* For between angle brackets; NULL unless it is a candidate. */
    bool is_covered;
};

/* What the group's units include. A zeroed one is empty, and can be used for one group after another. */
struct pch_survey {
    VECTOR(struct pch_file) files;
    struct ids touched, walked;
    VECTOR(struct pch_arc) arcs;
    struct ids last_groups; /* By directive. */
    struct map traced_arcs;
    uint32_t groups, walks;
};

struct pch_choice {
    struct strings headers; /* In alphabetical order. */
    int64_t saving_us;      /* After building it; negative for a loss. */
};

/* Adds the loaded unit. */
void pch_survey_add(struct pch_survey *survey, struct include_graph *graph);
/* Chooses among headers that the project does not edit, and empties the survey. `total_us` is the group's
 * compile time. The result belongs to `arena`. */
struct pch_choice pch_choose(struct pch_survey *survey, int64_t total_us, struct arena *arena);
void pch_survey_release(struct pch_survey *survey);

/* Whether it means nothing but itself in CMake, Meson, a shell and an #include line. */
bool pch_is_plain_name(const char *name);
