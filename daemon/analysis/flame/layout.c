#include "analysis/flame/layout.h"

static bool is_scope(struct frame frame)
{
    return frame.kind == FRAME_NAMESPACE || frame.kind == FRAME_CLASS || frame.kind == FRAME_CLASS_TEMPLATE;
}

static uint32_t add_named(struct stack_tree *named, uint32_t parent, struct frame frame, bool is_generic)
{
    const struct frame below = named->nodes.items[parent].frame;
    /* What stands right in a namespace has that as its class too, and one frame says it. */
    if (is_scope(below) && is_scope(frame) && below.key == frame.key)
        return parent;
    /* Instantiating a class template belongs with instantiating its members. */
    if (below.kind == FRAME_NAMESPACE && frame.kind == FRAME_TEMPLATE && is_generic)
        frame.kind = FRAME_CLASS_TEMPLATE;
    return stack_tree_child(named, parent, frame);
}

/* Merges again by name, which joins a constructor's variants, and a scope's templates to its functions.
 * Each rest becomes a frame. */
static struct stack_tree merge_by_name(const struct stack_tree *tree, const struct tree_names *names)
{
    struct stack_tree named = stack_tree_make();
    uint32_t *positions = memory_zeroed(tree->nodes.count, sizeof *positions);
    named.nodes.items[0].frame = frame_of(FRAME_ALL, 0, names->by_node[0]);
    const struct frame rest = frame_of(FRAME_REST, 0, names->of_rests);
    for (size_t i = 0; i < tree->nodes.count; i++) {
        const struct stack_node *node = &tree->nodes.items[i];
        if (i)
            positions[i] = add_named(&named, positions[node->parent],
                                     frame_of(node->frame.kind, 0, names->by_node[i]), node->frame.event);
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

static void lay_out(struct flame *flame, const struct stack_tree *tree, const char *const *texts,
                    struct arena *arena)
{
    const struct stack_node *nodes = tree->nodes.items;
    const uint32_t count = (uint32_t)tree->nodes.count;
    struct slot *slots = memory_zeroed(count, sizeof *slots);
    uint32_t *order = memory_zeroed(count, sizeof *order);
    for (uint32_t i = count - 1; i > 0; i--) {
        order[i] = i;
        slots[nodes[i].parent].size += ++slots[i].size;
    }
    qsort_r(order + 1, count - 1, sizeof *order, compare_siblings, &(struct ordering){nodes, texts});
    flame->frames = arena_alloc(arena, count, sizeof *flame->frames);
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

void flame_lay_out(struct flame *flame, const struct stack_tree *tree, const struct tree_names *names,
                   struct arena *arena)
{
    struct stack_tree named = merge_by_name(tree, names);
    lay_out(flame, &named, names->texts, arena);
    stack_tree_release(&named);
}
