/* The commands that a build tool ran, and what depends on what. */
#pragma once

#include "base/index.h"

/* The numbers are stored. */
enum step_kind { STEP_COMPILE, STEP_LINK, STEP_OTHER, STEP_KIND_COUNT };

/* One command, run once. */
struct step {
    const char *output; /* The first. */
    enum step_kind kind;
    int64_t start_us, end_us; /* Since its run began. */
    int64_t wall_us; /* Its share of the run: each moment is split evenly among the steps running then. */
    uint32_t run;
    uint32_t node; /* NO_INDEX if the graph does not have it. */
    uint32_t unit; /* The position of the selected unit that it compiles, or NO_INDEX. */
};

/* One invocation of the build tool. */
struct step_run {
    int64_t began_us; /* Since 1970, to some milliseconds. */
    int64_t length_us;
    size_t first_step, step_count;
    const char *tree; /* Where it ran, relative to the build directory. NULL or "" for that itself. */
};

/* A node of the dependency graph: a command that the build files describe, whether it ran or not. */
struct step_node {
    const char *output;
    const char *rule; /* The build files' name for this sort of command. */
    enum step_kind kind;
    uint32_t unit;        /* As in a step. */
    uint32_t latest_step; /* NO_INDEX if it is not known to have run. */
    uint32_t first_input, input_count;
    uint32_t trigger_count; /* The inputs after so many are order-only: a change to them reruns nothing. */
};

/* Either half may be empty: the runs with their steps, or the graph. */
struct steps {
    const struct step_run *runs; /* Oldest first. */
    const struct step *items;    /* Those of one run stand together, by start. */
    const struct step_node *nodes;
    const uint32_t *inputs; /* The graph's edges: the node that makes each input, or NO_INDEX for a source. */
    size_t run_count, count, node_count, input_count;
};

/* Sets `wall_us` for the steps of one run, which are in the order of their starts. */
void steps_share_wall_time(struct step *steps, size_t count);

static inline int64_t step_duration_us(const struct step *step)
{
    return step->end_us - step->start_us;
}

static inline uint32_t step_input(const struct steps *steps, const struct step_node *node, uint32_t i)
{
    return steps->inputs[node->first_input + i];
}
