#include "analysis/include_graph.h"

void include_graph_clear(struct include_graph *graph)
{
    for (uint32_t node = 0; node < graph->nodes.count; node++) {
        index_table_put(&graph->nodes_by_file, graph->nodes.items[node].file, NO_INDEX);
        index_table_put(&graph->nodes_by_base, include_graph_file(graph, node)->base, NO_INDEX);
    }
    graph->nodes.count = graph->arcs.count = graph->dependency_count = 0;
    graph->uses_pch = graph->makes_pch = false;
}

void include_graph_add_file(struct include_graph *graph, uint32_t file, struct directive_list lines)
{
    if (include_graph_find(graph, file) != NO_INDEX)
        return;
    assert(directives_have_file(&graph->directives, file));
    const uint32_t base = graph->directives.files.items[file].base;
    const uint32_t node = (uint32_t)graph->nodes.count;
    VECTOR_PUSH(&graph->nodes,
                (struct include_node){.file = file,
                                      .lines = lines,
                                      .same_base = index_table_get(&graph->nodes_by_base, base),
                                      .traced_parent = NO_INDEX});
    index_table_put(&graph->nodes_by_file, file, node);
    index_table_put(&graph->nodes_by_base, base, node);
}

void include_graph_add_dependency(struct include_graph *graph, uint32_t file, struct directive_list lines)
{
    assert(graph->dependency_count == graph->nodes.count);
    include_graph_add_file(graph, file, lines);
    graph->dependency_count = (uint32_t)graph->nodes.count;
}

void include_graph_add_span(struct include_graph *graph, const struct span *span)
{
    const uint32_t number = include_graph_find(graph, span->key);
    assert(number != NO_INDEX);
    /* The parent of a span at the top is 0, which is SOURCE_NODE. */
    const struct nesting nesting = self_time_enter(&graph->open, span, number);
    struct include_node *node = &graph->nodes.items[number];
    if (node->traced_parent == NO_INDEX) {
        node->traced_parent = nesting.parent;
        node->start_us = span->start_us;
        node->end_us = span->start_us + span->duration_us;
    }
    node->self_us += span->duration_us;
    graph->nodes.items[nesting.parent].self_us -= nesting.taken_us;
}

/* The node that the directive leads to, or NO_INDEX. */
static uint32_t resolve(struct include_graph *graph, uint32_t directive)
{
    uint32_t best = NO_INDEX;
    uint32_t best_rank = RANK_NEVER;
    for (uint32_t node = index_table_get(&graph->nodes_by_base, graph->directives.all.items[directive].base);
         node != NO_INDEX; node = graph->nodes.items[node].same_base) {
        const uint32_t rank =
            search_path_rank(&graph->search, &graph->directives, directive, graph->nodes.items[node].file);
        if (rank < best_rank) {
            best = node;
            best_rank = rank;
        }
    }
    return best;
}

static bool is_traced(const struct include_node *node)
{
    return node->traced_parent != NO_INDEX;
}

/* A line was skipped if its file is not among the dependencies, or was first parsed only later. */
static void judge_condition(struct include_graph *graph, uint32_t from, uint32_t number)
{
    struct directive *directive = &graph->directives.all.items[number];
    const uint32_t found = resolve(graph, number);
    const struct include_node *includer = &graph->nodes.items[from];
    const struct include_node *included = found == NO_INDEX ? NULL : &graph->nodes.items[found];
    if (!included)
        directive->was_skipped |= from < graph->dependency_count;
    else if (included->traced_parent == from)
        directive->was_taken = true;
    else if (is_traced(included) && is_traced(includer) && included->start_us >= includer->end_us)
        directive->was_skipped = true;
}

void include_graph_learn(struct include_graph *graph)
{
    for (uint32_t node = 0; node < graph->nodes.count; node++) {
        const struct directive_list lines = graph->nodes.items[node].lines;
        for (uint32_t i = 0; lines.has_conditions && i < lines.count; i++) {
            const uint32_t number = directive_at(&graph->directives, lines, i);
            const struct directive *directive = &graph->directives.all.items[number];
            if (directive->is_conditional && !directive->was_taken)
                judge_condition(graph, node, number);
        }
    }
}

static void add_arcs(struct include_graph *graph, uint32_t from)
{
    const struct directive_list lines = graph->nodes.items[from].lines;
    for (uint32_t i = 0; i < lines.count; i++) {
        const uint32_t number = directive_at(&graph->directives, lines, i);
        const struct directive *directive = &graph->directives.all.items[number];
        const uint32_t to =
            directive->was_skipped && !directive->was_taken ? NO_INDEX : resolve(graph, number);
        if (to == NO_INDEX)
            continue;
        VECTOR_PUSH(&graph->arcs, (struct arc){from, to, number});
        graph->nodes.items[to].has_parent_line |= graph->nodes.items[to].traced_parent == from;
    }
}

/* The flags name a precompiled header's output, and its source may have any name. That is the dependency
 * which nothing includes. */
static void force_precompiled_header(struct include_graph *graph)
{
    bool *is_included = memory_zeroed(graph->nodes.count, sizeof *is_included);
    for (size_t i = 0; i < graph->arcs.count; i++)
        is_included[graph->arcs.items[i].to] = true;
    for (uint32_t node = SOURCE_NODE + 1; node < graph->dependency_count; node++)
        graph->nodes.items[node].is_forced |= !is_included[node] && !is_traced(&graph->nodes.items[node]);
    free(is_included);
}

void include_graph_link(struct include_graph *graph)
{
    assert(graph->nodes.count && !graph->arcs.count);
    const struct include_node *nodes = graph->nodes.items;
    for (uint32_t node = 0; node < graph->nodes.count; node++)
        add_arcs(graph, node);
    if (graph->uses_pch)
        force_precompiled_header(graph);
    for (uint32_t node = SOURCE_NODE + 1; node < graph->nodes.count; node++) {
        if (nodes[node].is_forced)
            VECTOR_PUSH(&graph->arcs, (struct arc){SOURCE_NODE, node, NO_DIRECTIVE});
        else if (is_traced(&nodes[node]) && !nodes[node].has_parent_line) /* By a macro, or an unread file. */
            VECTOR_PUSH(&graph->arcs, (struct arc){nodes[node].traced_parent, node, NO_DIRECTIVE});
    }
    dominators_find(&graph->dominators, graph->nodes.count, &graph->arcs);
}

static bool take_needed_lines(struct include_graph *graph, uint32_t from)
{
    const struct directive_list lines = graph->nodes.items[from].lines;
    bool has_taken = false;
    for (uint32_t i = 0; lines.has_conditions && i < lines.count; i++) {
        const uint32_t number = directive_at(&graph->directives, lines, i);
        struct directive *directive = &graph->directives.all.items[number];
        const uint32_t to =
            directive->was_skipped && !directive->was_taken ? resolve(graph, number) : NO_INDEX;
        if (to != NO_INDEX && !dominators_reach(&graph->dominators, to))
            has_taken = directive->was_taken = true;
    }
    return has_taken;
}

void include_graph_link_needed_lines(struct include_graph *graph)
{
    for (;;) {
        bool has_taken = false;
        for (size_t i = 0; i < graph->dominators.order.count; i++)
            has_taken |= take_needed_lines(graph, graph->dominators.order.items[i]);
        if (!has_taken)
            return;
        graph->arcs.count = 0;
        include_graph_link(graph);
    }
}

void include_graph_release(struct include_graph *graph)
{
    directives_release(&graph->directives);
    search_path_release(&graph->search);
    dominators_release(&graph->dominators);
    free(graph->nodes.items);
    free(graph->arcs.items);
    free(graph->nodes_by_file.items);
    free(graph->nodes_by_base.items);
    free(graph->open.items);
}
