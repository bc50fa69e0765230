#include "analysis/joint_lines.h"

#include "analysis/include_savings.h"

enum { MOST_LINES = 8 };

/* Whether every way to the node is a line of one of the project's headers. Those are left in `lines`. */
static bool find_holders(const struct include_graph *graph, uint32_t node, struct ids *lines)
{
    const struct dominators *dominators = &graph->dominators;
    lines->count = 0;
    for (uint32_t in = dominators->nodes.items[node].first_in; in != NO_INDEX;
         in = dominators->links.items[in].next_in) {
        const struct arc *arc = &graph->arcs.items[in];
        if (!dominators_reach(dominators, arc->from) || dominates(dominators, node, arc->from))
            continue;
        if (arc->from == SOURCE_NODE || !include_graph_is_own(graph, arc))
            return false;
        VECTOR_PUSH(lines, arc->label);
    }
    return true;
}

void joint_lines_add(struct joint_lines *headers, const struct include_graph *graph)
{
    struct ids lines = {0};
    VECTOR_EXTEND(headers, graph->directives.files.count);
    for (size_t i = 1; graph->dependency_count && i < graph->dominators.order.count; i++) {
        const uint32_t node = graph->dominators.order.items[i];
        struct held_header *header = &headers->items[graph->nodes.items[node].file];
        if (header->lines.count > MOST_LINES || !find_holders(graph, node, &lines))
            continue;
        for (size_t j = 0; j < lines.count; j++)
            VECTOR_PUSH(&header->lines, lines.items[j]);
        ids_sort_distinct(&header->lines, 0);
        header->saving_us += graph->nodes.items[node].dominated_us;
        header->is_held_twice |= lines.count > 1;
        header->units++;
    }
    free(lines.items);
}

void joint_lines_propose(const struct joint_lines *headers, const struct directives *directives,
                         int64_t least_us, struct edit_list *edits, struct arena *arena)
{
    for (uint32_t file = 0; file < headers->count; file++) {
        const struct held_header *header = &headers->items[file];
        if (!header->is_held_twice || header->lines.count > MOST_LINES || header->units < 2 ||
            header->saving_us < least_us)
            continue;
        struct include_edit *lines = arena_alloc(arena, header->lines.count, sizeof *lines);
        bool may_go = true;
        for (size_t i = 0; i < header->lines.count; i++) {
            lines[i] = include_edit_of(directives, header->lines.items[i], file);
            may_go &= include_edit_may_work(&lines[i]);
        }
        lines->others = lines + 1;
        lines->other_count = header->lines.count - 1;
        if (may_go)
            VECTOR_PUSH(edits, (struct edit){EDIT_INCLUDE,
                                             {header->saving_us, FIGURE_UNKNOWN, header->units, 0},
                                             .include = *lines});
    }
}

void joint_lines_release(struct joint_lines *headers)
{
    for (size_t i = 0; i < headers->count; i++)
        free(headers->items[i].lines.items);
    free(headers->items);
}
