#include "analysis/pch_survey.h"

#include "buildtally/file.h"
#include "model/language.h"

bool pch_is_plain_name(const char *name)
{
    return *name &&
           !name[strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./+-")];
}

/* False for internal headers, and files that are meant to be included twice or in the middle of something. */
static bool may_stand_alone(const char *name)
{
    static const char *const fragments[] = {".inc", ".def", ".inl", ".ipp", ".tcc", ".tpp", NULL};
    return pch_is_plain_name(name) && !text_starts(name, "bits/") && path_base(name)[0] != '_' &&
           !text_ends_any(name, fragments) && !language_is_source(name) &&
           !text_is_any(name, (const char *const[]){"assert.h", "cassert", NULL});
}

static struct pch_file *file_of(struct pch_survey *survey, const struct include_graph *graph, uint32_t node)
{
    return &survey->files.items[graph->nodes.items[node].file];
}

static bool is_enclosed(const struct outlines *outlines, const struct directive *directive)
{
    const struct ids *lines = &outlines->files.items[directive->file].enclosed_lines;
    for (size_t i = 0; i < lines->count; i++)
        if (lines->items[i] == directive->line)
            return true;
    return false;
}

static void add_candidate(struct pch_survey *survey, struct include_graph *graph,
                          const struct outlines *outlines, const struct arc *arc)
{
    struct pch_file *file = file_of(survey, graph, arc->to);
    const char *key = include_graph_file(graph, arc->to)->key;
    if (!include_graph_file(graph, arc->to)->is_stable || include_graph_file(graph, arc->from)->is_stable)
        return;
    const struct directive *directive = &graph->directives.all.items[arc->label];
    const bool is_searched_for =
        arc->label && !text_same(directive->beside, key) && !strstr(directive->spelling, "../");
    const char *name = is_searched_for ? directive->name : search_path_name(&graph->search, key);
    /* The standard's headers, which have no extension, may all be included twice. */
    const bool lacks_guard =
        outlines->files.items[graph->nodes.items[arc->to].file].lacks_guard && strchr(path_base(key), '.');
    file->is_enclosed |= arc->label && is_enclosed(outlines, directive);
    if (file->is_enclosed)
        file->name = file->unguarded_name = NULL;
    else if (name && may_stand_alone(name))
        *(lacks_guard ? &file->unguarded_name : &file->name) = name;
    file->key = key;
}

static void add_own_candidate(struct pch_survey *survey, const struct include_graph *graph,
                              const struct outlines *outlines, const struct arc *arc)
{
    const struct included_file *header = include_graph_file(graph, arc->to);
    const struct directive *directive = &graph->directives.all.items[arc->label];
    struct pch_file *file = file_of(survey, graph, arc->to);
    if (arc->from != SOURCE_NODE || !arc->label || !header->is_project || header->is_stable ||
        directive->is_conditional || is_enclosed(outlines, directive) ||
        !may_stand_alone(header->is_own ? header->key : path_base(header->key)) ||
        outlines->files.items[graph->nodes.items[arc->to].file].lacks_guard)
        return;
    file->key = header->key;
    file->source_lines++;
    file->line_sum += directive->line;
}

static bool is_new_arc(struct pch_survey *survey, const struct include_graph *graph, const struct arc *arc)
{
    if (arc->label == NO_DIRECTIVE) {
        const struct digest ends =
            digest_pair(graph->nodes.items[arc->from].file, graph->nodes.items[arc->to].file);
        const uint32_t known = index_intern(&survey->traced_arcs, ends, survey->arcs.count);
        if (known < survey->arcs.count)
            survey->arcs.items[known].traces++;
        return known == survey->arcs.count;
    }
    const bool is_new = index_table_get(&survey->last_groups, arc->label) != survey->groups;
    index_table_put(&survey->last_groups, arc->label, survey->groups);
    return is_new;
}

static void add_order(struct pch_survey *survey, const struct inclusions *order)
{
    const uint32_t first = (uint32_t)survey->direct_files.count;
    for (const struct inclusion *header = order->items; header < VECTOR_END(order); header++) {
        struct pch_file *file = &survey->files.items[header->file];
        const uint32_t count = (uint32_t)survey->direct_files.count - first;
        file->configuring_users += file->users && header->macro_origin != MACRO_FROM_NOWHERE;
        if (!header->is_direct)
            continue;
        if (!file->is_direct || count < file->predecessor_count) {
            file->first_predecessor = first;
            file->predecessor_count = count;
        }
        file->is_direct = true;
        VECTOR_PUSH(&survey->direct_files, header->file);
    }
}

void pch_survey_add(struct pch_survey *survey, struct include_graph *graph, const struct outlines *outlines,
                    const struct inclusions *order)
{
    VECTOR_EXTEND(&survey->files, graph->directives.files.count);
    for (size_t i = 0; i < graph->dominators.order.count; i++) {
        const uint32_t node = graph->dominators.order.items[i];
        struct pch_file *file = file_of(survey, graph, node);
        if (!file->users++) {
            file->first_arc = NO_INDEX;
            file->is_stable = include_graph_file(graph, node)->is_stable;
            file->may_be_edited = include_graph_file(graph, node)->is_own && !file->is_stable &&
                                  !outlines->files.items[graph->nodes.items[node].file].is_rarely_edited;
            VECTOR_PUSH(&survey->touched, graph->nodes.items[node].file);
        }
        file->self_us += node == SOURCE_NODE ? 0 : graph->nodes.items[node].self_us;
    }
    for (const struct arc *arc = graph->arcs.items; arc < VECTOR_END(&graph->arcs); arc++) {
        if (!dominators_reach(&graph->dominators, arc->from) || !is_new_arc(survey, graph, arc))
            continue;
        struct pch_file *from = file_of(survey, graph, arc->from);
        const struct directive *directive = &graph->directives.all.items[arc->label];
        VECTOR_PUSH(&survey->arcs, (struct pch_arc){graph->nodes.items[arc->to].file, from->first_arc,
                                                    directive->is_conditional && !directive->was_taken,
                                                    arc->label == NO_DIRECTIVE});
        from->first_arc = (uint32_t)survey->arcs.count - 1;
        add_candidate(survey, graph, outlines, arc);
        add_own_candidate(survey, graph, outlines, arc);
    }
    add_order(survey, order);
}

void pch_survey_end_group(struct pch_survey *survey)
{
    for (size_t i = 0; i < survey->touched.count; i++)
        survey->files.items[survey->touched.items[i]] = (struct pch_file){0};
    survey->touched.count = survey->arcs.count = survey->direct_files.count = 0;
    survey->groups++;
    map_release(&survey->traced_arcs);
}

void pch_survey_release(struct pch_survey *survey)
{
    free(survey->files.items);
    free(survey->touched.items);
    free(survey->walked.items);
    free(survey->arcs.items);
    free(survey->direct_files.items);
    free(survey->last_groups.items);
    map_release(&survey->traced_arcs);
}
