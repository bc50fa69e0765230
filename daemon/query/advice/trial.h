/* The daemon's half of `try`: it says what to compile, and the client does it. */
#pragma once

#include "query/advice/include_graph.h"

/* A unit that reads the line. */
struct trial_unit {
    const struct member *member;
    int64_t saving_us; /* As predicted. */
    bool loses_header, is_sampled;
    double weight; /* How many times its measured saving counts in the whole. */
};

struct trial {
    struct query *query;
    const struct selection *selection;
    const char *key, *path; /* Of the file. */
    uint32_t file, line;
    const char *spelling;
    VECTOR(struct trial_unit) units;
};

/* Sets the fact `jobs`: a command for each sampled unit, with no option that names an output. */
bool trial_add_jobs(const struct trial *trial);
