#include "ingest/project/ninja_needs.h"

#include "formats/build_tree.h"
#include "formats/ninja/ninja_graph.h"

/* For each edge, whether one of `pending` depends on it. It empties `pending`. */
static const bool *reach(const struct ninja_graph *graph, struct ids *pending, struct arena *arena)
{
    bool *is_reached = arena_alloc(arena, graph->edges.count, sizeof *is_reached);
    while (pending->count) {
        const uint32_t number = pending->items[--pending->count];
        const struct ninja_edge *edge = &graph->edges.items[number];
        for (uint32_t i = 0; !is_reached[number] && i < edge->input_count; i++)
            VECTOR_PUSH(pending, graph->inputs.items[edge->first_input + i]);
        is_reached[number] = true;
    }
    return is_reached;
}

/* Several manifests may declare one object, and only its last edge is linked to. */
static void find_optional_objects(struct ninja_needs *needs, struct ninja_graph *graph)
{
    if (!graph->defaults.count)
        return;
    const bool *is_default = reach(graph, &graph->defaults, &graph->arena);
    for (size_t i = 1; i < graph->edges.count; i++)
        if (build_tree_is_object(graph->edges.items[i].output) &&
            !is_default[ninja_graph_find(graph, graph->edges.items[i].output)])
            map_put(&needs->optional_objects, digest_text(graph->edges.items[i].output), 1);
}

static void add_inputs(struct ninja_needs *needs, const struct ninja_graph *graph,
                       const struct ninja_edge *edge, bool makes_manifest)
{
    const char *output = arena_string(&needs->arena, edge->output);
    for (uint32_t at = edge->first_input; at < edge->first_input + edge->trigger_count; at++) {
        /* CMake gives each of its own inputs an empty edge, so that one may go missing. */
        if (graph->edges.items[graph->inputs.items[at]].input_count)
            continue;
        const char *path = arena_string(&needs->arena, graph->paths.items[graph->input_paths.items[at]]);
        if (makes_manifest)
            VECTOR_PUSH(&needs->manifest_inputs, path);
        else
            VECTOR_PUSH(&needs->generator_inputs, (struct generator_input){path, output});
    }
}

static void find_generator_inputs(struct ninja_needs *needs, struct ninja_graph *graph)
{
    struct ids objects = {0};
    for (uint32_t i = 1; i < graph->edges.count; i++)
        if (build_tree_is_object(graph->edges.items[i].output))
            VECTOR_PUSH(&objects, i);
    const bool *is_needed = reach(graph, &objects, &graph->arena);
    const uint32_t manifest = ninja_graph_find(graph, NINJA_MANIFEST);
    for (uint32_t i = 1; i < graph->edges.count; i++)
        if (i == manifest || (is_needed[i] && !build_tree_is_object(graph->edges.items[i].output)))
            add_inputs(needs, graph, &graph->edges.items[i], i == manifest);
    free(objects.items);
}

void ninja_needs_read(struct ninja_needs *needs, const char *directory)
{
    if (needs->is_read)
        return;
    struct ninja_graph graph = {0};
    struct error ignored; /* `timeline` and `impact`, which cannot do without it, name the problem. */
    needs->is_read = true;
    if (ninja_graph_read(&graph, directory, &ignored)) {
        find_optional_objects(needs, &graph);
        find_generator_inputs(needs, &graph);
    }
    ninja_graph_release(&graph);
}

bool ninja_needs_is_optional(const struct ninja_needs *needs, const char *object)
{
    return needs->optional_objects.count && map_get(&needs->optional_objects, digest_text(object));
}

void ninja_needs_release(struct ninja_needs *needs)
{
    arena_release(&needs->arena);
    map_release(&needs->optional_objects);
    free(needs->generator_inputs.items);
    free((void *)needs->manifest_inputs.items);
    *needs = (struct ninja_needs){0};
}
