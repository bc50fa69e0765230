/* A large build has millions of distinct stacks, and nearly all are too narrow to see. So it is read twice.
 * The first reading merges only samples, taken at even steps of time, to learn which stacks are wide. The
 * second adds up the exact time of those, and what it cannot place goes to the rests. */
#include "query/views/flame.h"

#include "query/ranking.h"
#include "query/views/flame_frames.h"
#include "query/views/reshape.h"

/* Each is for one frame of the limit. */
enum {
    SAMPLES = 8,
    MOST_SAMPLED_NODES = 12,      /* Past this a tree of samples sheds its narrower half. */
    CANDIDATES = 2,               /* The nodes that are measured exactly. */
    LEAST_SAMPLED_FRAMES = 10000, /* A smaller limit is sampled as finely as this one. */
};

enum { MAJOR_HEADERS = 20 };

const char *const flame_root_names[ROOT_COUNT] = {"phase", "header", "dir", "namespace"};

struct merger {
    const struct selection *selection;
    const struct flame *flames;
    struct stack_tree *trees; /* One for each flame. */
    size_t count, most_nodes;
    int64_t period_us, clock_us; /* Of the sampling; a period of 0 takes everything. */
    struct stacker *stacker;
    struct reshaper reshaper;
    struct stacks sampled, reshaped;
};

static const struct stacks *reshape(struct merger *merger, const struct flame *flame,
                                    const struct member *member, const struct stacks *stacks)
{
    struct stacks *out = &merger->reshaped;
    if (flame->root == ROOT_DIRECTORY)
        reshape_under_unit(&merger->reshaper, out, stacks, member);
    else if (flame->root == ROOT_NAMESPACE)
        reshape_under_scopes(&merger->reshaper, out, stacks, !flame->is_condensed);
    else if (flame->root == ROOT_HEADER)
        reshape_under_headers(out, stacks);
    stacks = flame->root == ROOT_PHASE ? stacks : out;
    if (!flame->is_condensed)
        return stacks;
    reshape_join_instances(&merger->reshaper, out, stacks);
    if (!flame->is_bottom_up)
        reshape_lift_major_headers(&merger->reshaper, out);
    return out;
}

static void merge_into(struct merger *merger, size_t graph, const struct member *member,
                       const struct stacks *stacks)
{
    const struct flame *flame = &merger->flames[graph];
    struct stack_tree *tree = &merger->trees[graph];
    (flame->is_bottom_up ? stack_tree_add_bottom_up : stack_tree_add)(tree,
                                                                      reshape(merger, flame, member, stacks));
    if (tree->nodes.count > merger->most_nodes)
        stack_tree_prune(tree, merger->most_nodes / 2);
}

static void merge_member(struct merger *merger, const struct member *member)
{
    struct stacks *stacks = stacker_read(merger->stacker, &member->compile);
    if (merger->period_us) {
        reshape_sample(&merger->sampled, stacks, merger->period_us, &merger->clock_us);
        stacks = &merger->sampled;
    }
    for (size_t i = 0; i < merger->count; i++)
        if (merger->flames[i].root == ROOT_HEADER)
            merge_into(merger, i, member, stacks);
    stacks_part_templates(stacks);
    for (size_t i = 0; i < merger->count; i++)
        if (merger->flames[i].root != ROOT_HEADER)
            merge_into(merger, i, member, stacks);
}

static void merge_selection(struct merger *merger, int64_t period_us)
{
    merger->period_us = period_us;
    for (size_t i = 0; i < merger->selection->units.count; i++)
        merge_member(merger, &merger->selection->units.items[i]);
    for (size_t i = 0; i < merger->selection->links.count; i++)
        merge_member(merger, &merger->selection->links.items[i]);
}

static void choose_candidates(struct merger *merger, int64_t most_frames)
{
    const int64_t frames = max_i64(most_frames, LEAST_SAMPLED_FRAMES);
    const int64_t period_us = (merger->selection->total_us + merger->selection->link_us) / (frames * SAMPLES);
    merger->most_nodes = (size_t)frames * MOST_SAMPLED_NODES;
    merge_selection(merger, period_us);
    for (size_t i = 0; i < merger->count; i++) {
        stack_tree_prune(&merger->trees[i], (size_t)frames * CANDIDATES);
        stack_tree_freeze(&merger->trees[i]);
    }
}

static void choose_major_headers(struct query *query, struct selection *selection, struct reshaper *reshaper)
{
    const struct ranking ranking = ranking_make(
        query, selection, &(struct rank_spec){FAMILY_HEADER, GROUP_NONE, .limit = MAJOR_HEADERS});
    for (size_t i = 0; i < ranking.rows.count; i++) {
        VECTOR_EXTEND(&reshaper->is_major, (size_t)ranking.rows.items[i].key + 1);
        reshaper->is_major.items[ranking.rows.items[i].key] = true;
    }
}

struct strings flames_make(struct query *query, struct selection *selection, struct flame *flames,
                           size_t count, struct flame_limits limits)
{
    struct merger merger = {.selection = selection,
                            .flames = flames,
                            .trees = arena_alloc(query->arena, count, sizeof *merger.trees),
                            .count = count,
                            .stacker = stacker_create(selection->database->store),
                            .reshaper.database = selection->database};
    struct namer namer = {selection->database, &merger.reshaper.places, limits.name_bytes,
                          .arena = query->arena};
    for (size_t i = 0; i < count; i++)
        merger.trees[i] = stack_tree_make();
    choose_major_headers(query, selection, &merger.reshaper);
    choose_candidates(&merger, limits.frames);
    merge_selection(&merger, 0);
    for (size_t i = 0; i < count; i++) {
        stack_tree_prune(&merger.trees[i], (size_t)limits.frames);
        flame_frames_fill(&flames[i], &merger.trees[i], &namer);
        stack_tree_release(&merger.trees[i]);
    }
    stacker_destroy(merger.stacker);
    reshaper_release(&merger.reshaper);
    free(merger.sampled.items);
    free(merger.reshaped.items);
    return namer_finish(&namer);
}
