#include "commands/advice/step_loader.h"

#include "buildtally/file.h"
#include "formats/build_tree.h"
#include "formats/ninja/ninja_graph.h"
#include "formats/ninja/ninja_log.h"

struct loader {
    struct ninja_log log;
    struct ninja_graph graph;
    struct map units_by_stem;
    struct arena *arena;
};

/* The graph's edge 0 stands for none, and so becomes NO_INDEX. */
static uint32_t node_of_edge(uint32_t edge)
{
    return edge - 1;
}

/* A trace is named after the object's stem or, by the CMake module, after its whole name. */
static uint32_t unit_of(const struct loader *loader, const char *output, enum step_kind kind)
{
    if (kind != STEP_COMPILE)
        return NO_INDEX;
    const uint32_t unit = index_get(&loader->units_by_stem, digest_text(output));
    return unit != NO_INDEX ? unit : index_get(&loader->units_by_stem, build_tree_stem(output));
}

static void take_log(struct steps *steps, const struct loader *loader, bool has_graph)
{
    const struct ninja_log *log = &loader->log;
    struct step_run *runs = arena_alloc(loader->arena, log->runs.count, sizeof *runs);
    struct step *items = arena_alloc(loader->arena, log->steps.count, sizeof *items);
    for (size_t i = 0; i < log->runs.count; i++) {
        const struct ninja_run *run = &log->runs.items[i];
        runs[i] = (struct step_run){run->began_us, run->length_us, run->first_step, run->step_count};
    }
    for (size_t i = 0; i < log->steps.count; i++) {
        const struct ninja_step *step = &log->steps.items[i];
        const uint32_t edge = ninja_graph_find(&loader->graph, step->output);
        const enum step_kind kind =
            ninja_step_kind(step->output, edge ? loader->graph.edges.items[edge].rule : NULL);
        items[i] = (struct step){.output = arena_string(loader->arena, step->output),
                                 .kind = kind,
                                 .start_us = step->start_us,
                                 .end_us = step->end_us,
                                 .wall_us = step->wall_us,
                                 .run = step->run,
                                 .node = has_graph ? node_of_edge(edge) : NO_INDEX,
                                 .unit = unit_of(loader, step->output, kind)};
    }
    *steps = (struct steps){runs, items, .run_count = log->runs.count, .count = log->steps.count};
}

static void take_graph(struct steps *steps, const struct loader *loader)
{
    const struct ninja_graph *graph = &loader->graph;
    struct step_node *nodes = arena_alloc(loader->arena, graph->edges.count, sizeof *nodes);
    uint32_t *inputs = arena_alloc(loader->arena, graph->inputs.count, sizeof *inputs);
    for (const struct ninja_edge *edge = graph->edges.items + 1; edge < VECTOR_END(&graph->edges); edge++) {
        const struct ninja_step *latest = ninja_log_find(&loader->log, edge->output);
        const enum step_kind kind = ninja_step_kind(edge->output, edge->rule);
        nodes[steps->node_count++] = (struct step_node){
            .output = arena_string(loader->arena, edge->output),
            .rule = arena_string(loader->arena, edge->rule),
            .kind = kind,
            .unit = unit_of(loader, edge->output, kind),
            .latest_step = latest ? (uint32_t)(latest - loader->log.steps.items) : NO_INDEX,
            .first_input = edge->first_input,
            .input_count = edge->input_count,
            .trigger_count = edge->trigger_count};
    }
    for (size_t i = 0; i < graph->inputs.count; i++)
        inputs[i] = node_of_edge(graph->inputs.items[i]);
    steps->nodes = nodes;
    steps->inputs = inputs;
    steps->input_count = graph->inputs.count;
}

struct loaded_steps steps_load(const struct selection *selection, struct arena *arena)
{
    const char *directory = selection->database->layout.roots.build;
    struct loaded_steps loaded = {0};
    struct loader loader = {.arena = arena};
    for (size_t i = 0; i < selection->units.count; i++)
        index_put(&loader.units_by_stem, build_tree_stem(selection->units.items[i].trace), i);
    loaded.has_log = ninja_log_read(&loader.log, path_join(arena, directory, NINJA_LOG), &loaded.log_problem);
    loaded.has_graph = ninja_graph_read(&loader.graph, directory, &loaded.graph_problem);
    take_log(&loaded.steps, &loader, loaded.has_graph);
    if (loaded.has_graph)
        take_graph(&loaded.steps, &loader);
    ninja_log_release(&loader.log);
    ninja_graph_release(&loader.graph);
    map_release(&loader.units_by_stem);
    return loaded;
}
