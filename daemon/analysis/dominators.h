/* Dominators, by Cooper, Harvey and Kennedy's iteration. A node dominates those that cannot be reached from
 * node 0 without it. */
#pragma once

#include "base/index.h"

struct arc {
    uint32_t from, to;
    uint32_t label; /* The caller's. */
};

struct arcs {
    struct arc *items;
    size_t count, capacity;
};

/* Arcs are chained by their positions, and NO_INDEX ends a chain. */
struct dominator_node {
    uint32_t first_out, first_in;
    uint32_t rank; /* How many nodes of `order` there are up to and with it; 0 where it cannot be reached. */
    uint32_t dominator;   /* The nearest. */
    uint32_t first, size; /* It dominates the nodes whose `first` lies in this range. */
    uint32_t entrances;   /* How many arcs lead to it from nodes that it does not dominate. */
};

struct dominator_link {
    uint32_t next_out, next_in;
};

/* A zeroed one is empty, and can be used for one graph after another. */
struct dominators {
    VECTOR(struct dominator_node) nodes;
    VECTOR(struct dominator_link) links; /* By arc. */
    struct ids order;                    /* The nodes that can be reached, each after its dominators. */
    struct ids stack;
};

void dominators_find(struct dominators *dominators, size_t node_count, const struct arcs *arcs);
void dominators_release(struct dominators *dominators);

static inline bool dominators_reach(const struct dominators *dominators, uint32_t node)
{
    return dominators->nodes.items[node].rank != 0;
}

/* Both must be reachable. A node dominates itself. */
static inline bool dominates(const struct dominators *dominators, uint32_t upper, uint32_t lower)
{
    const struct dominator_node *nodes = dominators->nodes.items;
    return nodes[lower].first - nodes[upper].first < nodes[upper].size;
}

/* Whether `to`, and all that it dominates, cannot be reached without the arc. */
static inline bool dominators_need(const struct dominators *dominators, const struct arc *arc)
{
    return dominators_reach(dominators, arc->from) && dominators->nodes.items[arc->to].entrances == 1 &&
           !dominates(dominators, arc->to, arc->from);
}
