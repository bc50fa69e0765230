#include "query/views/flame.h"

#include "query/summary.h"
#include "query/views/stack_tree.h"

enum {
    /* Frames stand on each other, so the narrowest that makes the limit is seldom under this part of
     * the whole divided by the limit. */
    FINENESS = 4,
    /* Past this many nodes, or twice the limit, a growing tree sheds its narrower half. */
    MOST_GROWING_NODES = 190000,
};

const char *const flame_root_names[ROOT_COUNT] = {"phase", "dir", "namespace"};

struct merger {
    const struct selection *selection;
    const struct flame *flames;
    struct stack_tree *trees; /* One for each flame. */
    size_t count, most_nodes;
    struct sieve sieve;
    struct stacker *stacker;
    struct stacks rerooted;
    struct places places;
};

struct namer {
    struct query *query;
    const struct merger *merger;
    size_t most_bytes;
    struct strings names;
    struct map positions; /* By the whole name, counted from 1. */
};

/* In a state a unit has one compile, so nothing can come to widen what stands on a narrow phase of it. */
static void mark_narrow_phases(struct stacks *stacks, const struct compile *compile, int64_t least_us)
{
    int64_t phases_us[PHASE_COUNT] = {0};
    phases_add(phases_us, compile);
    for (struct stack *stack = stacks->items; stack < stacks->items + stacks->count; stack++)
        if (stack->frame.kind == FRAME_PHASE)
            stack->is_small = phases_us[stack->frame.key] < least_us;
}

static const struct stacks *reroot(struct merger *merger, const struct flame *flame,
                                   const struct member *member, const struct stacks *by_phase)
{
    if (flame->root == ROOT_PHASE)
        return by_phase;
    if (flame->root == ROOT_NAMESPACE) {
        stacks_under_scopes(&merger->rerooted, by_phase, &merger->sieve);
    } else {
        stacks_under_unit(&merger->rerooted, by_phase, member, merger->selection->database, &merger->places);
        if (!flame->is_bottom_up && merger->selection->source == MEMBERS_OF_STATE)
            mark_narrow_phases(&merger->rerooted, &member->compile, merger->sieve.least_us);
    }
    return &merger->rerooted;
}

static void merge_members(struct merger *merger, const struct members *members)
{
    for (size_t position = 0; position < members->count; position++) {
        const struct member *member = &members->items[position];
        const struct stacks *by_phase = stacker_read(merger->stacker, &member->compile);
        for (size_t i = 0; i < merger->count; i++) {
            const struct stacks *stacks = reroot(merger, &merger->flames[i], member, by_phase);
            (merger->flames[i].is_bottom_up ? stack_tree_add_bottom_up : stack_tree_add)(&merger->trees[i],
                                                                                         stacks);
            if (merger->trees[i].nodes.count > merger->most_nodes)
                stack_tree_prune(&merger->trees[i], 0, merger->most_nodes / 2);
        }
    }
}

/* The same kind, with its name's position as the key. */
static struct frame name_frame(struct namer *namer, struct frame frame)
{
    struct arena arena = {0};
    const char *name =
        frame_name(frame, namer->merger->selection->database, &namer->merger->places.names, &arena);
    const uint32_t next = (uint32_t)namer->names.count + 1;
    const uint32_t position = map_intern(&namer->positions, digest_text(name), next);
    if (position == next)
        VECTOR_PUSH(&namer->names, frame_name_cut(name, namer->most_bytes, namer->query->arena));
    arena_release(&arena);
    return frame_of(frame.kind, 0, position - 1);
}

/* What stands right in a namespace has that as its class too, and one frame says it. */
static bool repeats_scope(struct frame outer, struct frame inner)
{
    return outer.key == inner.key && ((outer.kind == FRAME_NAMESPACE && inner.kind == FRAME_CLASS) ||
                                      (outer.kind == FRAME_CLASS && inner.kind == FRAME_NAMESPACE));
}

/* Merges again by name, which joins a constructor's variants, and a scope's templates to its functions.
 * Each rest becomes a frame. */
static struct stack_tree name_tree(struct namer *namer, const struct stack_tree *tree)
{
    struct stack_tree named = stack_tree_make();
    uint32_t *positions = memory_zeroed(tree->nodes.count, sizeof *positions);
    named.nodes.items[0].frame = name_frame(namer, tree->nodes.items[0].frame);
    const struct frame rest = name_frame(namer, frame_of(FRAME_REST, 0, 0));
    for (size_t i = 0; i < tree->nodes.count; i++) {
        const struct stack_node *node = &tree->nodes.items[i];
        const uint32_t parent = positions[node->parent];
        const struct frame frame = name_frame(namer, node->frame);
        const bool is_new = i && !repeats_scope(named.nodes.items[parent].frame, frame);
        positions[i] = is_new ? stack_tree_child(&named, parent, frame) : parent;
        named.nodes.items[positions[i]].self_us += node->self_us;
        if (node->rest_us) {
            const uint32_t child = stack_tree_child(&named, positions[i], rest);
            named.nodes.items[child].self_us += node->rest_us;
        }
    }
    free(positions);
    stack_tree_add_up(&named);
    return named;
}

struct ordering {
    const struct stack_node *nodes;
    const char *const *names;
};

static int compare_siblings(const void *a, const void *b, void *context)
{
    const struct ordering *ordering = context;
    const struct stack_node *left = &ordering->nodes[*(const uint32_t *)a];
    const struct stack_node *right = &ordering->nodes[*(const uint32_t *)b];
    if (left->parent != right->parent)
        return compare_i64(left->parent, right->parent);
    if ((left->frame.kind == FRAME_REST) != (right->frame.kind == FRAME_REST))
        return left->frame.kind == FRAME_REST ? 1 : -1;
    const int by_width = compare_i64(right->total_us, left->total_us);
    return by_width ? by_width : strcmp(ordering->names[left->frame.key], ordering->names[right->frame.key]);
}

/* Where a node goes among the frames. */
struct slot {
    uint32_t size; /* Of its subtree. */
    uint32_t next; /* Where its next child goes. */
    uint32_t child_depth;
};

static void lay_out(struct flame *flame, const struct stack_tree *tree, const struct namer *namer)
{
    const struct stack_node *nodes = tree->nodes.items;
    const uint32_t count = (uint32_t)tree->nodes.count;
    struct slot *slots = memory_zeroed(count, sizeof *slots);
    uint32_t *order = memory_zeroed(count, sizeof *order);
    for (uint32_t i = count - 1; i > 0; i--) {
        order[i] = i;
        slots[nodes[i].parent].size += ++slots[i].size;
    }
    qsort_r(order + 1, count - 1, sizeof *order, compare_siblings,
            &(struct ordering){nodes, namer->names.items});
    flame->frames = arena_alloc(namer->query->arena, count, sizeof *flame->frames);
    flame->frame_count = count;
    for (uint32_t i = 0; i < count; i++) {
        const struct stack_node *node = &nodes[order[i]];
        const struct slot parent = slots[node->parent];
        flame->frames[parent.next] = (struct flame_frame){node->total_us, node->self_us, node->frame.key,
                                                          parent.child_depth, node->frame.kind};
        slots[node->parent].next += slots[order[i]].size;
        slots[order[i]] = (struct slot){.next = parent.next + 1, .child_depth = parent.child_depth + 1};
    }
    free(order);
    free(slots);
}

static void merge_all(struct merger *merger, int64_t most_frames)
{
    const struct selection *selection = merger->selection;
    const int64_t least_us = (selection->total_us + selection->link_us) / FINENESS / most_frames;
    bool needs_scopes = false;
    for (size_t i = 0; i < merger->count; i++) {
        needs_scopes |= merger->flames[i].root == ROOT_NAMESPACE;
        merger->trees[i] = stack_tree_make();
    }
    merger->most_nodes = (size_t)max_i64(MOST_GROWING_NODES, 2 * most_frames);
    merger->sieve = sieve_make(selection, most_frames == INT32_MAX ? 0 : least_us, needs_scopes);
    merger->stacker = stacker_create(selection->database->store, &merger->sieve);
    merge_members(merger, &selection->units);
    merge_members(merger, &selection->links);
    for (size_t i = 0; i < merger->count; i++)
        stack_tree_prune(&merger->trees[i], merger->sieve.least_us, (size_t)most_frames);
    stacker_destroy(merger->stacker);
    sieve_release(&merger->sieve);
    free(merger->rerooted.items);
}

struct strings flames_make(struct query *query, const struct selection *selection, struct flame *flames,
                           size_t count, struct flame_limits limits)
{
    struct merger merger = {.selection = selection,
                            .flames = flames,
                            .trees = arena_alloc(query->arena, count, sizeof *merger.trees),
                            .count = count};
    struct namer namer = {.query = query, .merger = &merger, .most_bytes = limits.name_bytes};
    merge_all(&merger, limits.frames);
    for (size_t i = 0; i < count; i++) {
        struct stack_tree named = name_tree(&namer, &merger.trees[i]);
        stack_tree_release(&merger.trees[i]);
        lay_out(&flames[i], &named, &namer);
        stack_tree_release(&named);
    }
    places_release(&merger.places);
    map_release(&namer.positions);
    arena_adopt(query->arena, namer.names.items);
    return namer.names;
}
