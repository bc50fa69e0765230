#include "analysis/budget/lines.h"

#include <fnmatch.h>

/* `lines` starts as each node's own, and ends with those of all that it dominates. */
static void find_heaviest(const struct include_graph *graph, int64_t *lines, struct unit_lines *unit)
{
    const struct dominators *dominators = &graph->dominators;
    for (size_t i = dominators->order.count; i-- > 1;) {
        const uint32_t node = dominators->order.items[i];
        lines[dominators->nodes.items[node].dominator] += lines[node];
    }
    for (const struct arc *arc = graph->arcs.items; arc < VECTOR_END(&graph->arcs); arc++) {
        if (arc->from == SOURCE_NODE && arc->label != NO_DIRECTIVE && dominators_need(dominators, arc) &&
            lines[arc->to] > unit->heaviest_lines) {
            unit->heaviest = arc->label;
            unit->heaviest_lines = lines[arc->to];
        }
    }
}

struct unit_lines unit_lines_of(const struct include_graph *graph, const char *path)
{
    struct unit_lines unit = {.path = path};
    int64_t *lines = memory_zeroed(graph->nodes.count, sizeof *lines);
    for (uint32_t node = 0; node < graph->dependency_count; node++) {
        const struct include_node *file = &graph->nodes.items[node];
        if (text_ends_any(include_graph_file(graph, node)->key, ANY_OF(".pch", ".gch", ".pcm", ".gcm")))
            continue;
        lines[node] = file->lines.code_lines;
        unit.lines += lines[node];
        unit.unread_file = file->lines.is_known ? unit.unread_file : file->file;
    }
    find_heaviest(graph, lines, &unit);
    free(lines);
    return unit;
}

bool limit_covers(const struct line_limit *limit, const char *path)
{
    return text_same(limit->in.text, path) || fnmatch(limit->in.text, path, 0) == 0;
}

struct limit_usage limit_usage_of(const struct line_limit *limit, const struct unit_lines *units,
                                  size_t count)
{
    struct limit_usage usage = {0};
    for (size_t i = 0; i < count; i++) {
        if (!limit_covers(limit, units[i].path))
            continue;
        if (!usage.units++ || units[i].lines > units[usage.largest].lines)
            usage.largest = i;
        usage.lines = limit->kind == LIMIT_TOTAL ? usage.lines + units[i].lines : units[usage.largest].lines;
    }
    return usage;
}

int64_t limit_for(int64_t lines)
{
    int64_t step = 1;
    while (lines / step >= 1000)
        step *= 10;
    return (lines + step - 1) / step * step;
}

bool budget_covers(const struct budget *budget, const char *path)
{
    for (size_t i = 0; i < budget->limits.count; i++)
        if (limit_covers(&budget->limits.items[i], path))
            return true;
    return budget->forbidden.count > 0;
}
