/* The steps that ninja reruns after a unit is recompiled: archives, links and whatever those feed. */
#pragma once

#include "commands/advice/steps.h"

/* Objects that feed the same steps form one group. Groups are numbered from 1. */
struct relinks {
    const struct steps *steps;
    struct arena arena;
    uint32_t *first_reader; /* By edge: where its readers begin in `readers`. They end where the next's do. */
    uint32_t *readers;      /* The edges that a change to an output reruns. */
    uint32_t *last_walks;   /* By edge. */
    uint32_t *groups;       /* By position in the selection; 0 for a unit that is not in the graph. */
    struct ids objects;     /* By group: the edge of one of its objects. */
    struct ids pending;
    VECTOR(int64_t) times_us; /* Of the sets of groups that were asked about. */
    struct map times_by_set;
};

/* Without ninja's log and graph, no unit has a group. */
void relinks_open(struct relinks *relinks, const struct steps *steps);
/* What those steps took when they last ran, each counted once. */
int64_t relinks_time_us(struct relinks *relinks, const struct ids *groups);
void relinks_close(struct relinks *relinks);
