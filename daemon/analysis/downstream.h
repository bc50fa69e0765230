/* The steps that run again after a unit is recompiled: archives, links and whatever those feed. */
#pragma once

#include "model/step.h"

/* Objects that are inputs of the same steps form one group, as those of a library do. */
struct downstream {
    const struct steps *steps;
    struct arena arena;
    uint32_t *groups;       /* By unit; NO_INDEX for one that is not in the graph. */
    struct ids objects;     /* By group: the node of one of its objects. */
    uint32_t *readers;      /* For one node after another, the nodes that a change to its output reruns. */
    uint32_t *first_reader; /* By node, and one more for the end: a position in `readers`. */
    struct index_table last_walks; /* By node. */
    struct ids pending;
    VECTOR(int64_t) times_us; /* Of each set of groups that was asked about, which took one walk. */
    struct map walks_by_set;
};

/* Without both a graph and steps that ran, no unit has a group. */
void downstream_open(struct downstream *downstream, const struct steps *steps, size_t unit_count);
/* What the steps downstream of these groups took when they last ran, each counted once. */
int64_t downstream_time_us(struct downstream *downstream, const struct ids *groups);
void downstream_close(struct downstream *downstream);
