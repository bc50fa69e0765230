#include "analysis/dominators.h"

static void link_arcs(struct dominators *dominators, size_t node_count, const struct arcs *arcs)
{
    VECTOR_RESERVE(&dominators->nodes, node_count);
    dominators->nodes.count = node_count;
    VECTOR_RESERVE(&dominators->links, arcs->count);
    for (size_t i = 0; i < node_count; i++)
        dominators->nodes.items[i] = (struct dominator_node){.first_out = NO_INDEX, .first_in = NO_INDEX};
    for (uint32_t number = (uint32_t)arcs->count; number-- > 0;) {
        struct dominator_node *from = &dominators->nodes.items[arcs->items[number].from];
        struct dominator_node *to = &dominators->nodes.items[arcs->items[number].to];
        dominators->links.items[number] = (struct dominator_link){from->first_out, to->first_in};
        from->first_out = to->first_in = number;
    }
}

/* While a node is on the stack, `first` is the next of its arcs to follow. */
static void enter(struct dominators *dominators, uint32_t number)
{
    struct dominator_node *node = &dominators->nodes.items[number];
    if (node->size)
        return;
    node->size = 1;
    node->first = node->first_out;
    node->dominator = NO_INDEX;
    VECTOR_PUSH(&dominators->stack, number);
}

/* In reverse postorder. */
static void order_nodes(struct dominators *dominators, const struct arcs *arcs)
{
    struct ids *order = &dominators->order;
    order->count = 0;
    for (enter(dominators, 0); dominators->stack.count;) {
        struct dominator_node *node =
            &dominators->nodes.items[dominators->stack.items[dominators->stack.count - 1]];
        const uint32_t arc = node->first;
        if (arc != NO_INDEX) {
            node->first = dominators->links.items[arc].next_out;
            enter(dominators, arcs->items[arc].to);
        } else {
            VECTOR_PUSH(order, dominators->stack.items[--dominators->stack.count]);
        }
    }
    for (size_t i = 0; i < order->count; i++)
        dominators->nodes.items[order->items[i]].rank = (uint32_t)(order->count - i);
    for (uint32_t node = 0; node < dominators->nodes.count; node++)
        if (dominators_reach(dominators, node))
            order->items[dominators->nodes.items[node].rank - 1] = node;
}

static uint32_t common_dominator(const struct dominator_node *nodes, uint32_t a, uint32_t b)
{
    while (a != b) {
        if (nodes[a].rank > nodes[b].rank)
            a = nodes[a].dominator;
        else
            b = nodes[b].dominator;
    }
    return a;
}

/* Returns whether anything changed. */
static bool refine(struct dominators *dominators, const struct arcs *arcs)
{
    struct dominator_node *nodes = dominators->nodes.items;
    bool has_changed = false;
    for (size_t i = 1; i < dominators->order.count; i++) {
        struct dominator_node *node = &nodes[dominators->order.items[i]];
        uint32_t nearest = NO_INDEX;
        for (uint32_t arc = node->first_in; arc != NO_INDEX && nearest;
             arc = dominators->links.items[arc].next_in) {
            const uint32_t from = arcs->items[arc].from;
            if (nodes[from].rank && nodes[from].dominator != NO_INDEX)
                nearest = nearest == NO_INDEX ? from : common_dominator(nodes, nearest, from);
        }
        has_changed |= nearest != node->dominator;
        node->dominator = nearest;
    }
    return has_changed;
}

/* A node's offset in its dominator's range is the size that the range has when the node joins it. */
static void number_ranges(struct dominators *dominators)
{
    struct dominator_node *nodes = dominators->nodes.items;
    for (size_t i = dominators->order.count; i-- > 1;) {
        struct dominator_node *node = &nodes[dominators->order.items[i]];
        node->first = nodes[node->dominator].size;
        nodes[node->dominator].size += node->size;
    }
    for (size_t i = 1; i < dominators->order.count; i++) {
        struct dominator_node *node = &nodes[dominators->order.items[i]];
        node->first += nodes[node->dominator].first;
    }
}

void dominators_find(struct dominators *dominators, size_t node_count, const struct arcs *arcs)
{
    link_arcs(dominators, node_count, arcs);
    order_nodes(dominators, arcs);
    dominators->nodes.items[0].dominator = 0;
    while (refine(dominators, arcs)) {
    }
    number_ranges(dominators);
    for (const struct arc *arc = arcs->items; arc < VECTOR_END(arcs); arc++)
        if (dominators_reach(dominators, arc->from) && !dominates(dominators, arc->to, arc->from))
            dominators->nodes.items[arc->to].entrances++;
}

void dominators_release(struct dominators *dominators)
{
    free(dominators->nodes.items);
    free(dominators->links.items);
    free(dominators->order.items);
    free(dominators->stack.items);
}
