/* Stacks of any number of compiles, with equal ones merged. */
#pragma once

#include "analysis/flame/stacks.h"
#include "base/map.h"

struct stack_node {
    struct frame frame;
    uint32_t parent;
    int64_t self_us;
    int64_t rest_us;  /* Of the children that were left out. */
    int64_t total_us; /* Only right after stack_tree_add_up() and stack_tree_prune(). */
};

struct stack_tree {
    VECTOR(struct stack_node) nodes; /* Parents come before children, and the first is the root. */
    struct map children;
    bool is_frozen;
    /* Once frozen, a bit for each node's key. Most stacks have no node, and the map is slow to say so. */
    uint64_t *filter;
    struct ids placed; /* Scratch: the node of each stack that is being added. */
};

struct stack_tree stack_tree_make(void);
void stack_tree_release(struct stack_tree *tree);

/* Adds it if it is new. */
uint32_t stack_tree_child(struct stack_tree *tree, uint32_t parent, struct frame frame);
void stack_tree_add(struct stack_tree *tree, const struct stacks *stacks);
/* With the innermost frame of each stack first. */
void stack_tree_add_bottom_up(struct stack_tree *tree, const struct stacks *stacks);
void stack_tree_add_up(struct stack_tree *tree);
/* Moves nodes without time, and then the narrowest until at most `most_nodes` are left beside the root, into
 * their parents' rests. */
void stack_tree_prune(struct stack_tree *tree, size_t most_nodes);
/* Zeroes all times and keeps the nodes. From then on, a stack without a node goes to the rest of the nearest
 * one below it. */
void stack_tree_freeze(struct stack_tree *tree);
/* A second frozen tree with the same nodes, for another thread to add to. */
struct stack_tree stack_tree_copy(const struct stack_tree *tree);
/* Adds the copy's times to the tree, and releases the copy. */
void stack_tree_absorb(struct stack_tree *tree, struct stack_tree *copy);
