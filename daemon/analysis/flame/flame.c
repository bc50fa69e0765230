#include "analysis/flame/flame.h"

#include <assert.h>

/* For each frame of the limit. */
enum {
    SAMPLES = 8,
    MOST_SAMPLED_NODES = 8, /* Past this, a tree of samples drops its narrower half. */
    CANDIDATES = 2,         /* The nodes that the second pass measures. */
};

/* A small limit is sampled as finely as a large one. */
static size_t sampled_frames(int64_t most_frames)
{
    enum { LEAST_SAMPLED_FRAMES = 10000 };
    return (size_t)max_i64(most_frames, LEAST_SAMPLED_FRAMES);
}

struct flame_merger flame_merger_make(const struct reshaper *reshaper, const struct flame *flames,
                                      size_t count, int64_t total_us, int64_t most_frames)
{
    struct stack_tree *trees = memory_zeroed(count, sizeof *trees);
    for (size_t i = 0; i < count; i++)
        trees[i] = stack_tree_make();
    const int64_t period_us = total_us / (int64_t)(sampled_frames(most_frames) * SAMPLES);
    return (struct flame_merger){
        reshaper, flames, trees, count, most_frames, period_us, .is_first_pass = true};
}

static const struct stacks *reshape(struct flame_merger *merger, const struct flame *flame,
                                    const struct state_entry *entry, const struct stacks *stacks)
{
    struct stacks *out = &merger->reshaped;
    if (flame->root == ROOT_DIRECTORY)
        reshape_under_unit(merger->reshaper, out, stacks, entry);
    else if (flame->root == ROOT_NAMESPACE)
        reshape_under_scopes(merger->reshaper, out, stacks, !flame->is_condensed);
    else if (flame->root == ROOT_HEADER)
        reshape_under_headers(out, stacks);
    stacks = flame->root == ROOT_PHASE ? stacks : out;
    if (!flame->is_condensed)
        return stacks;
    reshape_join_instances(merger->reshaper, out, stacks);
    if (!flame->is_bottom_up && !flame->keeps_includers)
        reshape_lift_major_headers(merger->reshaper, out);
    return out;
}

static void merge_into(struct flame_merger *merger, size_t graph, const struct state_entry *entry,
                       const struct stacks *stacks)
{
    const struct flame *flame = &merger->flames[graph];
    struct stack_tree *tree = &merger->trees[graph];
    (flame->is_bottom_up ? stack_tree_add_bottom_up : stack_tree_add)(tree,
                                                                      reshape(merger, flame, entry, stacks));
    const size_t most_nodes = sampled_frames(merger->most_frames) * MOST_SAMPLED_NODES;
    if (merger->is_first_pass && tree->nodes.count > most_nodes)
        stack_tree_prune(tree, most_nodes / 2);
}

void flame_merger_add(struct flame_merger *merger, const struct state_entry *entry, struct stacks *stacks)
{
    if (merger->period_us) {
        reshape_sample(&merger->sampled, stacks, merger->period_us, &merger->clock_us);
        stacks = &merger->sampled;
    }
    for (size_t i = 0; i < merger->count; i++)
        if (merger->flames[i].root == ROOT_HEADER)
            merge_into(merger, i, entry, stacks);
    stacks_separate_templates(stacks);
    for (size_t i = 0; i < merger->count; i++)
        if (merger->flames[i].root != ROOT_HEADER)
            merge_into(merger, i, entry, stacks);
}

struct flame_merger flame_merger_begin_second_pass(struct flame_merger *merger)
{
    assert(merger->is_first_pass);
    struct stack_tree *copies = memory_zeroed(merger->count, sizeof *copies);
    for (size_t i = 0; i < merger->count; i++) {
        stack_tree_prune(&merger->trees[i], sampled_frames(merger->most_frames) * CANDIDATES);
        stack_tree_freeze(&merger->trees[i]);
        copies[i] = stack_tree_copy(&merger->trees[i]);
    }
    merger->is_first_pass = false;
    merger->period_us = 0;
    return (struct flame_merger){merger->reshaper, merger->flames, copies, merger->count,
                                 .most_frames = merger->most_frames};
}

void flame_merger_finish(struct flame_merger *merger, struct flame_merger *copy)
{
    assert(!merger->is_first_pass);
    for (size_t i = 0; i < merger->count; i++) {
        stack_tree_absorb(&merger->trees[i], &copy->trees[i]);
        stack_tree_prune(&merger->trees[i], (size_t)merger->most_frames);
    }
    copy->count = 0; /* Absorbing has released its trees. */
    flame_merger_release(copy);
}

void flame_merger_release(struct flame_merger *merger)
{
    for (size_t i = 0; i < merger->count; i++)
        stack_tree_release(&merger->trees[i]);
    free(merger->trees);
    free(merger->sampled.items);
    free(merger->reshaped.items);
}
