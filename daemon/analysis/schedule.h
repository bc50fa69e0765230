/* Lays a build's steps out in parallel lanes, and matches each with the compile that it ran. */
#pragma once

#include "analysis/timeline.h"

struct placed_step {
    const char *name;
    enum step_kind kind;
    int64_t start_us, end_us;
    int64_t compile_start_us;        /* A process starts a little before its trace does. */
    const struct state_entry *entry; /* NULL for a step without a trace. */
    uint32_t lane;                   /* Steps of one lane do not overlap. */
};

/* By start. */
struct placed_steps {
    struct placed_step *items;
    size_t count, capacity;
    uint32_t lanes;
};

/* Between them the two hold each compile and link once. */
struct schedule {
    struct placed_steps run;
    struct placed_steps others; /* After the run, by the traces' own clocks, without long pauses. */
};

struct schedule_input {
    const struct steps *steps;
    const struct step_run *run; /* May be NULL. */
    const struct state_entries *units, *links;
    bool only_units; /* Leaves out the run's steps that compile none of `units`. */
};

/* The result belongs to `arena`. */
struct schedule schedule_make(const struct schedule_input *input, struct arena *arena);
