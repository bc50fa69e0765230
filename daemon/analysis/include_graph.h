/* The full include graph of one unit at a time. A trace shows only the first inclusion of the slower files,
 * so the nodes come from the unit's dependencies and the arcs from their #include lines. */
#pragma once

#include "analysis/dominators.h"
#include "analysis/search_path.h"
#include "model/self_time.h"

enum { SOURCE_NODE = 0 };

struct include_node {
    uint32_t file;
    struct directive_list lines;
    uint32_t same_base;       /* The previous node with the same base name, or NO_INDEX. */
    uint32_t traced_parent;   /* The node that its first span lies in; NO_INDEX when it has no span. */
    bool has_parent_line;     /* A line of that node leads to it. */
    bool is_forced;           /* The command line brings it in, as -include does. */
    int64_t start_us, end_us; /* Of its first span. */
    int64_t self_us;
    /* include_costs_price() sets these. */
    int64_t usual_us;
    int64_t dominated_us; /* What the unit saves when this file is no longer included. */
};

/* Zero it and set `directives`. Every unit is given to it twice, by include_graph_clear(), then its files,
 * then its spans. The first time ends with include_graph_learn(), and the second with include_graph_link().
 */
struct include_graph {
    struct directives directives;
    struct search_path search;

    /* Of the current unit. An arc's label is its directive, or NO_DIRECTIVE where no line is known. */
    VECTOR(struct include_node) nodes;
    uint32_t dependency_count; /* The first so many nodes are its recorded dependencies. */
    bool uses_pch, makes_pch;
    struct arcs arcs;
    struct dominators dominators;

    struct index_table nodes_by_file, nodes_by_base;
    struct open_spans open;
};

void include_graph_clear(struct include_graph *graph);
/* These take a file of `directives`, and ignore one that the unit has already. The source comes first, and
 * dependencies come before files that are known in another way. */
void include_graph_add_dependency(struct include_graph *graph, uint32_t file, struct directive_list lines);
void include_graph_add_file(struct include_graph *graph, uint32_t file, struct directive_list lines);
/* In tree order. Its file has been added. */
void include_graph_add_span(struct include_graph *graph, const struct span *span);
/* Notes which conditional lines the compiler followed or skipped in this unit. */
void include_graph_learn(struct include_graph *graph);
/* Resolves the lines to arcs, and finds the dominators. */
void include_graph_link(struct include_graph *graph);
/* After that: a conditional line that other units skipped was followed after all if nothing else brings in
 * its file. */
void include_graph_link_needed_lines(struct include_graph *graph);
void include_graph_release(struct include_graph *graph);

/* The file's node in the current unit, or NO_INDEX. */
static inline uint32_t include_graph_find(const struct include_graph *graph, uint32_t file)
{
    return index_table_get(&graph->nodes_by_file, file);
}

static inline const struct included_file *include_graph_file(const struct include_graph *graph, uint32_t node)
{
    return &graph->directives.files.items[graph->nodes.items[node].file];
}

/* Whether the arc is a line in the project's sources that the current unit reads. */
static inline bool include_graph_is_own(const struct include_graph *graph, const struct arc *arc)
{
    return arc->label != NO_DIRECTIVE && include_graph_file(graph, arc->from)->is_own &&
           dominators_reach(&graph->dominators, arc->from);
}

/* What the current unit saves without the arc. What leaves a precompiled header is no saving, as each user
 * that needs it then parses it. */
static inline int64_t include_graph_saving_us(const struct include_graph *graph, const struct arc *arc)
{
    return !graph->makes_pch && dominators_need(&graph->dominators, arc)
               ? graph->nodes.items[arc->to].dominated_us
               : 0;
}
