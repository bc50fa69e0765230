#include "analysis/include_order.h"

struct definition {
    enum macro_origin macro_origin;
    bool is_certain; /* It is outside any #if. */
};

/* A file that the compiler has open, and how far it has read. */
struct open_file {
    uint32_t node;
    size_t arc, mention;
};

struct walk {
    const struct include_graph *graph;
    const struct outlines *outlines;
    struct inclusions *order;
    struct definition *definitions; /* By macro. */
    enum macro_origin feature_tests;
    size_t *first_arcs; /* By node. */
    bool *is_entered;
    VECTOR(struct open_file) open_files;
};

static const struct outline *outline_of(const struct walk *walk, uint32_t node)
{
    return &walk->outlines->files.items[walk->graph->nodes.items[node].file];
}

static enum macro_origin stronger(enum macro_origin a, enum macro_origin b)
{
    return a > b ? a : b;
}

/* A definition inside an #if is mostly for another platform, as of snprintf for Windows. So it counts only
 * where the header tests the macro. */
static enum macro_origin macro_origin_of(const struct walk *walk, const struct outline *header)
{
    enum macro_origin macro_origin = walk->feature_tests;
    for (size_t i = 0; i < header->mentions.count; i++) {
        const struct macro_mention *use = &header->mentions.items[i];
        const struct definition *definition = &walk->definitions[use->macro];
        if (use->is_conditional || definition->is_certain)
            macro_origin = stronger(macro_origin, definition->macro_origin);
    }
    return macro_origin;
}

static void add_inclusion(struct walk *walk, uint32_t node, bool is_direct)
{
    if (outline_of(walk, node)->is_stable)
        VECTOR_PUSH(walk->order, (struct inclusion){walk->graph->nodes.items[node].file, is_direct,
                                                    macro_origin_of(walk, outline_of(walk, node))});
}

static void enter(struct walk *walk, uint32_t node, bool is_direct)
{
    walk->is_entered[node] = true;
    add_inclusion(walk, node, is_direct);
    VECTOR_PUSH(&walk->open_files, (struct open_file){node, walk->first_arcs[node], 0});
}

static void define_macros_before(struct walk *walk, struct open_file *file, uint32_t line)
{
    const struct outline *outline = outline_of(walk, file->node);
    const enum macro_origin macro_origin = file->node == SOURCE_NODE ? MACRO_FROM_SOURCE : MACRO_FROM_HEADER;
    while (!outline->is_stable && file->mention < outline->mentions.count &&
           outline->mentions.items[file->mention].line < line) {
        const struct macro_mention *mention = &outline->mentions.items[file->mention++];
        struct definition *definition = &walk->definitions[mention->macro];
        definition->macro_origin = stronger(definition->macro_origin, macro_origin);
        definition->is_certain |= !mention->is_conditional;
        if (walk->outlines->is_feature_test.items[mention->macro])
            walk->feature_tests = stronger(walk->feature_tests, macro_origin);
    }
}

/* Reads the innermost open file up to its next #include, or to its end. */
static void read_on(struct walk *walk)
{
    const struct include_graph *graph = walk->graph;
    struct open_file *file = VECTOR_END(&walk->open_files) - 1;
    const struct arc *arc = file->arc < graph->arcs.count ? &graph->arcs.items[file->arc++] : NULL;
    if (!arc || arc->from != file->node || arc->label == NO_DIRECTIVE) {
        /* What the source defines after its last line of includes can reach no header. */
        define_macros_before(walk, file, file->node == SOURCE_NODE ? 0 : UINT32_MAX);
        walk->open_files.count--;
        return;
    }
    const struct directive *directive = &graph->directives.all.items[arc->label];
    const bool is_direct = !outline_of(walk, file->node)->is_stable;
    define_macros_before(walk, file, directive->line);
    if (!walk->is_entered[arc->to] && (is_direct || !directive->is_conditional || directive->was_taken))
        enter(walk, arc->to, is_direct);
}

void include_order_find(const struct include_graph *graph, const struct outlines *outlines,
                        struct inclusions *order)
{
    struct walk walk = {graph,
                        outlines,
                        order,
                        .definitions =
                            memory_zeroed(outlines->is_feature_test.count, sizeof *walk.definitions),
                        .first_arcs = memory_zeroed(graph->nodes.count, sizeof *walk.first_arcs),
                        .is_entered = memory_zeroed(graph->nodes.count, sizeof *walk.is_entered)};
    order->count = 0;
    for (size_t i = graph->arcs.count; i-- > 0;)
        walk.first_arcs[graph->arcs.items[i].from] = i;
    enter(&walk, SOURCE_NODE, false);
    while (walk.open_files.count)
        read_on(&walk);
    /* Where it is not known when a header is read, it may be after every definition. */
    for (uint32_t node = 1; node < graph->nodes.count; node++)
        if (!walk.is_entered[node])
            add_inclusion(&walk, node, false);
    free(walk.definitions);
    free(walk.first_arcs);
    free(walk.is_entered);
    free(walk.open_files.items);
}
