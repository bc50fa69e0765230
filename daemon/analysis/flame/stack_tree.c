#include "analysis/flame/stack_tree.h"

/* Marks a stack that has no node: the other bits are the node whose rest it is in. */
#define IN_REST UINT32_C(0x80000000)

enum { FILTER_ORDER = 19 }; /* The filter has 2 to this power bits. */

struct stack_tree stack_tree_make(void)
{
    struct stack_tree tree = {0};
    VECTOR_PUSH(&tree.nodes, (struct stack_node){.frame = frame_of(FRAME_ALL, 0, 0)});
    return tree;
}

void stack_tree_release(struct stack_tree *tree)
{
    free(tree->nodes.items);
    map_release(&tree->children);
    free(tree->placed.items);
    free(tree->filter);
    *tree = (struct stack_tree){0};
}

/* These 96 bits fit a digest whole, so they need only be stirred, by steps that lose nothing. */
static inline struct digest child_key(uint32_t parent, struct frame frame)
{
    const uint32_t high = (uint32_t)frame.event << 4 | frame.kind;
    const uint64_t low = (((uint64_t)parent << 32 | frame.key) + high * UINT64_C(0xD6E8FEB86659FD93)) *
                         UINT64_C(0x9E3779B97F4A7C15);
    return (struct digest){low ^ low >> 40, high};
}

static uint32_t add_node(struct stack_tree *tree, struct stack_node node)
{
    const uint32_t position = (uint32_t)tree->nodes.count;
    map_put(&tree->children, child_key(node.parent, node.frame), position);
    VECTOR_PUSH(&tree->nodes, node);
    return position;
}

uint32_t stack_tree_child(struct stack_tree *tree, uint32_t parent, struct frame frame)
{
    const uint32_t child = map_get(&tree->children, child_key(parent, frame));
    return child ? child : add_node(tree, (struct stack_node){.frame = frame, .parent = parent});
}

static inline size_t filter_bit(struct digest key)
{
    return key.low >> (64 - FILTER_ORDER);
}

static inline uint32_t place(struct stack_tree *tree, uint32_t parent, const struct stack *stack)
{
    if (!tree->is_frozen)
        return stack_tree_child(tree, parent, stack->frame);
    if (parent & IN_REST)
        return parent;
    const struct digest key = child_key(parent, stack->frame);
    const size_t bit = filter_bit(key);
    const uint32_t child = tree->filter[bit / 64] >> bit % 64 & 1 ? map_get(&tree->children, key) : 0;
    return child ? child : parent | IN_REST;
}

static inline void add_time(struct stack_tree *tree, uint32_t placed, int64_t time_us)
{
    struct stack_node *node = &tree->nodes.items[placed & ~IN_REST];
    *(placed & IN_REST ? &node->rest_us : &node->self_us) += time_us;
}

void stack_tree_add(struct stack_tree *tree, const struct stacks *stacks)
{
    VECTOR_RESERVE(&tree->placed, stacks->count);
    uint32_t *placed = tree->placed.items;
    placed[0] = 0;
    for (size_t i = 1; i < stacks->count; i++) {
        placed[i] = place(tree, placed[stacks->items[i].parent], &stacks->items[i]);
        add_time(tree, placed[i], stacks->items[i].self_us);
    }
}

void stack_tree_add_bottom_up(struct stack_tree *tree, const struct stacks *stacks)
{
    for (size_t i = 1; i < stacks->count; i++) {
        if (!stacks->items[i].self_us)
            continue;
        uint32_t placed = 0;
        for (size_t at = i; at && !(placed & IN_REST); at = stacks->items[at].parent)
            placed = place(tree, placed, &stacks->items[at]);
        add_time(tree, placed, stacks->items[i].self_us);
    }
}

void stack_tree_add_up(struct stack_tree *tree)
{
    struct stack_node *nodes = tree->nodes.items;
    for (size_t i = 0; i < tree->nodes.count; i++)
        nodes[i].total_us = nodes[i].self_us + nodes[i].rest_us;
    for (size_t i = tree->nodes.count - 1; i > 0; i--)
        nodes[nodes[i].parent].total_us += nodes[i].total_us;
}

static size_t count_wide(const struct stack_tree *tree, int64_t least_us)
{
    size_t count = 0;
    for (size_t i = 1; i < tree->nodes.count; i++)
        count += tree->nodes.items[i].total_us >= least_us;
    return count;
}

/* The least width that leaves at most `most_nodes`. */
static int64_t find_cut_us(const struct stack_tree *tree, size_t most_nodes)
{
    int64_t least_us = 1;
    for (int64_t enough_us = tree->nodes.items[0].total_us + 1; least_us < enough_us;) {
        const int64_t middle_us = least_us + (enough_us - least_us) / 2;
        if (count_wide(tree, middle_us) > most_nodes)
            least_us = middle_us + 1;
        else
            enough_us = middle_us;
    }
    return least_us;
}

void stack_tree_prune(struct stack_tree *tree, size_t most_nodes)
{
    stack_tree_add_up(tree);
    const int64_t least_us = find_cut_us(tree, most_nodes);

    const size_t count = tree->nodes.count;
    uint32_t *moved = memory_zeroed(count, sizeof *moved);
    tree->nodes.count = 1;
    map_release(&tree->children); /* A small map stays in the processor's cache. */
    for (size_t i = 1; i < count; i++) {
        struct stack_node node = tree->nodes.items[i];
        node.parent = moved[node.parent];
        moved[i] = node.total_us >= least_us ? add_node(tree, node) : node.parent | IN_REST;
        if (moved[i] & IN_REST)
            add_time(tree, moved[i], node.self_us + node.rest_us);
    }
    free(moved);
}

void stack_tree_freeze(struct stack_tree *tree)
{
    tree->filter = memory_zeroed(((size_t)1 << FILTER_ORDER) / 64, sizeof *tree->filter);
    for (struct stack_node *node = tree->nodes.items; node < VECTOR_END(&tree->nodes); node++) {
        const size_t bit = filter_bit(child_key(node->parent, node->frame));
        tree->filter[bit / 64] |= UINT64_C(1) << bit % 64;
        *node = (struct stack_node){.frame = node->frame, .parent = node->parent};
    }
    tree->is_frozen = true;
}

struct stack_tree stack_tree_copy(const struct stack_tree *tree)
{
    struct stack_tree copy = stack_tree_make();
    for (size_t i = 1; i < tree->nodes.count; i++)
        add_node(&copy, tree->nodes.items[i]);
    stack_tree_freeze(&copy);
    return copy;
}

void stack_tree_absorb(struct stack_tree *tree, struct stack_tree *copy)
{
    for (size_t i = 0; i < tree->nodes.count; i++) {
        tree->nodes.items[i].self_us += copy->nodes.items[i].self_us;
        tree->nodes.items[i].rest_us += copy->nodes.items[i].rest_us;
    }
    stack_tree_release(copy);
}
