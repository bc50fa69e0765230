/* The full include graph of one unit at a time. A trace shows only the first inclusion of the slower files,
 * so the nodes come from the unit's dependencies and the arcs from their #include lines. */
#pragma once

#include "analysis/dominators.h"
#include "commands/advice/include_costs.h"
#include "commands/advice/search_path.h"
#include "commands/selection.h"

struct include_node {
    uint32_t file;
    struct directive_list lines;
    uint32_t namesake;        /* The node before it with the same base name, from 1. */
    uint32_t traced_parent;   /* The node that its first span lies in, from 1; 0 when it has no span. */
    bool has_parent_line;     /* A line of that node leads to it. */
    int64_t start_us, end_us; /* Of its first span. */
    int64_t self_us, usual_us;
    int64_t dominated_us; /* What the unit saves when this file is no longer included. */
};

/* A graph is quicker to load without what its files cost. */
enum graph_use { GRAPH_SHAPE, GRAPH_COSTS };

struct include_graph {
    struct query *query;
    enum graph_use use;
    struct directives directives;
    struct search_path search;
    uint32_t last_file; /* A larger number means damage. */

    /* Of the unit that was loaded last. Node 0 is its source, and an arc's label is its directive, or 0 where
     * only the trace shows it. */
    VECTOR(struct include_node) nodes;
    struct arcs arcs;
    struct dominators dominators;

    struct include_costs costs;
    struct ids nodes_by_file, nodes_by_base; /* From 1. */
    struct ids versions, open_nodes;
};

/* Goes through all selected units once, to learn which conditional lines the compiler skips, and what headers
 * cost. */
void include_graph_open(struct include_graph *graph, struct query *query, const struct selection *selection,
                        enum graph_use use);
void include_graph_load(struct include_graph *graph, const struct state_entry *unit);
void include_graph_close(struct include_graph *graph);

/* Fails, and says what it needs, unless the selection's dependencies and sources are known. Leaves a note if
 * only some are. */
bool include_graph_check(const struct include_graph *graph, const struct selection *selection,
                         struct error *err);

/* The file's node in the loaded unit, from 1; or 0. */
static inline uint32_t include_graph_find(const struct include_graph *graph, uint32_t file)
{
    return file < graph->nodes_by_file.count ? graph->nodes_by_file.items[file] : 0;
}

static inline const struct included_file *include_graph_file(const struct include_graph *graph, uint32_t node)
{
    return &graph->directives.files.items[graph->nodes.items[node].file];
}

/* Whether the arc is a line in the project's sources that the loaded unit reads. */
static inline bool include_graph_is_own(const struct include_graph *graph, const struct arc *arc)
{
    return arc->label && include_graph_file(graph, arc->from)->is_own &&
           dominators_reach(&graph->dominators, arc->from);
}

/* What the loaded unit saves without it. */
static inline int64_t include_graph_saving_us(const struct include_graph *graph, const struct arc *arc)
{
    return dominators_need(&graph->dominators, arc) ? graph->nodes.items[arc->to].dominated_us : 0;
}
