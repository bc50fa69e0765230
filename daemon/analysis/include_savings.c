#include "analysis/include_savings.h"

#include "base/roots.h"
#include "buildtally/file.h"

void line_savings_add(struct line_savings *savings, const struct include_graph *graph)
{
    VECTOR_EXTEND(savings, graph->directives.all.count);
    for (size_t i = 0; graph->dependency_count && i < graph->arcs.count; i++) {
        const struct arc *arc = &graph->arcs.items[i];
        if (!include_graph_is_own(graph, arc))
            continue;
        struct line_saving *line = &savings->items[arc->label];
        line->saving_us += include_graph_saving_us(graph, arc);
        line->units += dominators_need(&graph->dominators, arc);
        line->readers++;
        line->header = graph->nodes.items[arc->to].file;
    }
}

static bool is_own_header(const char *file, const char *header)
{
    const struct slice stem = path_stem(path_base(header));
    const char *base = path_base(file);
    return key_is_project(header) && strncmp(base, stem.bytes, stem.length) == 0 &&
           strchr("._-", base[stem.length]);
}

struct include_edit include_edit_of(const struct directives *directives, uint32_t directive, uint32_t header)
{
    const struct directive *line = &directives->all.items[directive];
    return (struct include_edit){line->file, line->line, directives->files.items[line->file].key,
                                 line->spelling, .header = directives->files.items[header].key};
}

/* A forwarding header is named after what it includes, and so counts as that header's source. */
bool include_edit_may_work(const struct include_edit *edit)
{
    return !is_own_header(edit->key, edit->header) &&
           !text_ends_any(edit->header, ANY_OF(".tcc", ".tpp", ".ipp", ".inl", ".inc", ".def"));
}

/* A source mostly uses what it includes. Waste comes from lines that many units read. */
void line_savings_propose(const struct line_savings *savings, const struct directives *directives,
                          int64_t least_us, struct edit_list *edits)
{
    for (uint32_t i = 0; i < savings->count; i++) {
        const struct line_saving *line = &savings->items[i];
        if (line->saving_us < least_us || line->readers < 2)
            continue;
        const struct include_edit edit = include_edit_of(directives, i, line->header);
        if (include_edit_may_work(&edit))
            VECTOR_PUSH(edits, (struct edit){EDIT_INCLUDE,
                                             {line->saving_us, FIGURE_UNKNOWN, line->units, 0},
                                             .include = edit});
    }
}

/* Follows the arcs backwards from the header, as far as the first line of the project's own. */
void including_lines_add(struct including_lines *lines, const struct include_graph *graph,
                         uint32_t header_file)
{
    const struct dominators *dominators = &graph->dominators;
    const uint32_t header = include_graph_find(graph, header_file);
    if (header == NO_INDEX || !dominators_reach(dominators, header))
        return;
    bool *is_seen = memory_zeroed(graph->nodes.count, sizeof *is_seen);
    struct ids pending = {0};
    VECTOR_EXTEND(lines, graph->directives.all.count);
    is_seen[header] = true;
    for (VECTOR_PUSH(&pending, header); pending.count;) {
        const uint32_t node = pending.items[--pending.count];
        for (uint32_t in = dominators->nodes.items[node].first_in; in != NO_INDEX;
             in = dominators->links.items[in].next_in) {
            const struct arc *arc = &graph->arcs.items[in];
            if (include_graph_is_own(graph, arc)) {
                lines->items[arc->label].units++;
                lines->items[arc->label].only_way +=
                    dominators_need(dominators, arc) && dominates(dominators, node, header);
            } else if (!is_seen[arc->from]) {
                is_seen[arc->from] = true;
                VECTOR_PUSH(&pending, arc->from);
            }
        }
    }
    free(pending.items);
    free(is_seen);
}
