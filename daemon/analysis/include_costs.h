/* What each file of an include graph costs its unit. */
#pragma once

#include "analysis/include_graph.h"
#include "analysis/template_origins.h"

/* A header's self time in all units that have the same flags. */
struct pooled_time {
    int64_t sum_us, most_us, units;
    uint32_t flags;
};

/* A zeroed one is empty. */
struct include_costs {
    struct template_origins origins;
    struct map nodes_by_signature;
    VECTOR(struct pooled_time) pools;
    struct map pools_by_key; /* By flags and file. */
    struct index_table
        last_pools; /* By file. The next unit mostly has the same flags, and is spared a hash. */
};

/* Call it for each unit in turn, to learn what headers usually cost and which templates they cause.
 * `templates` are the unit's packed spans. False if those are damaged. */
bool include_costs_learn(struct include_costs *costs, const struct include_graph *graph,
                         struct slice templates, uint32_t last_template);
/* After that, sets the times of a linked graph. `unit` is its position in the order of learning. */
void include_costs_price(struct include_costs *costs, struct include_graph *graph, uint32_t unit);
void include_costs_release(struct include_costs *costs);
