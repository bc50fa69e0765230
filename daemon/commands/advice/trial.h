/* The daemon's half of `try`: it says what to compile, and the client does it. */
#pragma once

#include "commands/advice/include_graph.h"

/* An #include line to delete or replace. */
struct trial_edit {
    const char *name;       /* Of the file, as the user gave it. */
    const char *key, *path; /* Of the file. */
    uint32_t file, line;
    const char *spelling;
    const char *replacement; /* NULL to delete the line. */
};

/* A selected unit that reads an edited file. */
struct trial_unit {
    const struct state_entry *entry;
    int64_t saving_us; /* As predicted. */
    bool loses_header, is_sampled;
    double weight; /* How many times its measured saving counts in the whole. */
};

struct trial {
    struct query *query;
    const struct selection *selection;
    VECTOR(struct trial_edit) edits;
    VECTOR(struct trial_unit) units;
    size_t most_units; /* How many may be compiled. */
};

/* Sets the facts `edits` and `jobs`, which has a command without outputs for each unit to compile. Sets
 * `doubt` too, where those compiles cannot show that all code stays the same. */
bool trial_add_jobs(const struct trial *trial);
