/* A large build has millions of distinct stacks, and nearly all are too narrow to see. So it is read twice.
 * The first reading merges only samples, taken at even steps of time, to learn which stacks are wide. The
 * second adds up the exact time of those, and what it cannot place goes to the rests. */
#include "commands/views/flame.h"

#include "commands/views/flame_frames.h"
#include "commands/views/reshape.h"
#include "commands/views/sideline.h"

/* Each is for one frame of the limit. */
enum {
    SAMPLES = 8,
    MOST_SAMPLED_NODES = 8,       /* Past this a tree of samples sheds its narrower half. */
    CANDIDATES = 2,               /* The nodes that are measured exactly. */
    LEAST_SAMPLED_FRAMES = 10000, /* A smaller limit is sampled as finely as this one. */
};

const char *const flame_root_names[ROOT_COUNT] = {"phase", "header", "dir", "namespace"};

/* One thread's part of one reading. */
struct merger {
    const struct reshaper *reshaper;
    const struct flame *flames;
    struct stack_tree *trees; /* One for each flame. */
    size_t count, most_nodes;
    atomic_size_t *next_entry;   /* Links follow the units. */
    int64_t period_us, clock_us; /* Of the sampling; a period of 0 takes everything. */
    struct stacks sampled, reshaped;
};

static const struct stacks *reshape(struct merger *merger, const struct flame *flame,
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
    if (!flame->is_bottom_up)
        reshape_lift_major_headers(merger->reshaper, out);
    return out;
}

static void merge_into(struct merger *merger, size_t graph, const struct state_entry *entry,
                       const struct stacks *stacks)
{
    const struct flame *flame = &merger->flames[graph];
    struct stack_tree *tree = &merger->trees[graph];
    (flame->is_bottom_up ? stack_tree_add_bottom_up : stack_tree_add)(tree,
                                                                      reshape(merger, flame, entry, stacks));
    if (tree->nodes.count > merger->most_nodes)
        stack_tree_prune(tree, merger->most_nodes / 2);
}

static void merge_entry(struct merger *merger, const struct state_entry *entry, struct stacks *stacks)
{
    if (merger->period_us) {
        reshape_sample(&merger->sampled, stacks, merger->period_us, &merger->clock_us);
        stacks = &merger->sampled;
    }
    for (size_t i = 0; i < merger->count; i++)
        if (merger->flames[i].root == ROOT_HEADER)
            merge_into(merger, i, entry, stacks);
    stacks_part_templates(stacks);
    for (size_t i = 0; i < merger->count; i++)
        if (merger->flames[i].root != ROOT_HEADER)
            merge_into(merger, i, entry, stacks);
}

static bool merge_selection(struct query *query, struct selection *selection, void *context)
{
    struct merger *merger = context;
    struct stacker *stacker = stacker_create(selection->database->store);
    for (size_t i = 0; (i = (*merger->next_entry)++) < selection_size(selection);) {
        const struct state_entry *entry = selection_at(selection, i);
        merge_entry(merger, entry, stacker_read(stacker, &entry->compile));
    }
    stacker_destroy(stacker);
    free(merger->sampled.items);
    free(merger->reshaped.items);
    return store_ok(selection->database->store, query->err);
}

/* On one thread, so that the same build always gives the same graph. */
static bool choose_candidates(struct query *query, struct selection *selection, struct merger merger,
                              int64_t most_frames)
{
    const int64_t frames = max_i64(most_frames, LEAST_SAMPLED_FRAMES);
    atomic_size_t next_entry = 0;
    merger.next_entry = &next_entry;
    merger.period_us = (selection->total_us + selection->link_us) / (frames * SAMPLES);
    merger.most_nodes = (size_t)frames * MOST_SAMPLED_NODES;
    const bool ok = merge_selection(query, selection, &merger);
    for (size_t i = 0; i < merger.count; i++) {
        stack_tree_prune(&merger.trees[i], (size_t)frames * CANDIDATES);
        stack_tree_freeze(&merger.trees[i]);
    }
    return ok;
}

static bool measure_candidates(struct query *query, struct selection *selection, struct merger merger)
{
    atomic_size_t next_entry = 0;
    merger.next_entry = &next_entry;
    struct merger helper = merger;
    helper.trees = arena_alloc(query->arena, merger.count, sizeof *helper.trees);
    for (size_t i = 0; i < merger.count; i++)
        helper.trees[i] = stack_tree_twin(&merger.trees[i]);
    struct sideline *sideline = sideline_start(query, selection, merge_selection, &helper);
    bool ok = merge_selection(query, selection, &merger);
    ok = sideline_finish(sideline, query->err) && ok;
    for (size_t i = 0; i < merger.count; i++)
        stack_tree_absorb(&merger.trees[i], &helper.trees[i]);
    return ok;
}

bool flames_make(struct query *query, struct selection *selection, struct flame *flames, size_t count,
                 struct flame_limits limits, struct strings *names)
{
    struct stack_tree *trees = arena_alloc(query->arena, count, sizeof *trees);
    bool needs_groups = false;
    for (size_t i = 0; i < count; i++) {
        trees[i] = stack_tree_make();
        needs_groups |= flames[i].is_condensed || flames[i].root == ROOT_NAMESPACE;
    }
    struct reshaper reshaper = reshaper_make(query, selection, needs_groups);
    struct namer namer = {selection->database, &reshaper.places, limits.name_bytes, .arena = query->arena};
    const struct merger merger = {&reshaper, flames, trees, count, .most_nodes = SIZE_MAX};
    const bool ok = choose_candidates(query, selection, merger, limits.frames) &&
                    measure_candidates(query, selection, merger);
    for (size_t i = 0; i < count; i++) {
        stack_tree_prune(&trees[i], (size_t)limits.frames);
        flame_frames_fill(&flames[i], &trees[i], &namer);
        stack_tree_release(&trees[i]);
    }
    reshaper_release(&reshaper);
    *names = namer_finish(&namer);
    return ok;
}
