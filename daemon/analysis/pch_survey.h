/* What a group of units that are compiled alike include, and which of that could be precompiled. */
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
    uint32_t users, configuring_users;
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

/* Adds the current unit, whose stable headers are `order`. */
void pch_survey_add(struct pch_survey *survey, struct include_graph *graph, const struct outlines *outlines,
                    const struct inclusions *order);
/* Empties it for the next group. */
void pch_survey_end_group(struct pch_survey *survey);
void pch_survey_release(struct pch_survey *survey);

/* Whether it needs no quoting in CMake, Meson, a shell and an #include line. */
bool pch_is_plain_name(const char *name);
