/* What each file of an include graph costs its unit. */
#pragma once

#include "commands/advice/deferred.h"
#include "store/compiles.h"

struct include_graph;

/* A header's self time in all units that have the same flags. */
struct pooled_time {
    int64_t sum_us, units;
};

/* A zeroed one is empty. */
struct include_costs {
    struct deferred deferred;
    struct map nodes_by_signature; /* From 1. */
    VECTOR(struct pooled_time) pools;
    struct map pools_by_key; /* From 1. */
};

/* From the nodes of one unit after another: what headers usually cost, and which templates they set off. */
void include_costs_learn(struct include_costs *costs, const struct include_graph *graph,
                         const struct state_entry *unit);
/* After all have been learnt from: sets the times of a graph that has its dominators. */
void include_costs_price(struct include_costs *costs, struct include_graph *graph,
                         const struct state_entry *unit);
void include_costs_release(struct include_costs *costs);
