/* When each step of a build ran, on which of the parallel jobs, and which compile it was. */
#pragma once

#include "commands/selection.h"

struct job {
    const char *name, *kind;
    int64_t start_us, end_us;
    int64_t compile_start_us;        /* A process starts a little before its trace does. */
    const struct state_entry *entry; /* NULL for a step without a trace. */
    uint32_t lane;                   /* Jobs of one lane do not overlap. */
};

/* By start. They belong to the query. */
struct jobs {
    struct job *items;
    size_t count, capacity;
    uint32_t lanes;
};

/* Between them the two hold each compile and link of the selection once. */
struct schedule {
    struct jobs run;    /* The run of ninja that `timeline` shows; empty without its log. */
    struct jobs others; /* After that, by the traces' own clocks, with the pauses between builds taken out. */
};

struct schedule schedule_make(struct query *query, const struct selection *selection);
