#include "commands/advice/step_loader.h"

#include "analysis/timeline.h"
#include "buildtally/file.h"
#include "commands/advice/logged_steps.h"
#include "formats/build_tree.h"
#include "store/steps.h"

/* What is known of one output in the tree that is being loaded. */
struct output {
    const char *path; /* Relative to the build directory; NULL until it is needed. */
    uint32_t unit, node;
    bool has_step;
};

struct loader {
    const struct selection *selection;
    struct store *store;
    struct arena *arena;
    int64_t last_build;
    struct stored_runs stored; /* Parallel to `runs`. */
    struct strings names;
    struct map units_by_output;

    const char *tree;
    VECTOR(struct output) outputs; /* By name. */
    struct packed_steps packed;

    struct step_run *runs;
    VECTOR(struct step) items;
    VECTOR(struct step_node) nodes;
    struct ids inputs;
};

static struct loader open_loader(const struct selection *selection, struct arena *arena)
{
    struct loader loader = {selection, selection->database->store, arena,
                            .last_build = selection->source == ENTRIES_SINCE ? BUILD_NOW : selection->when};
    loader.stored = store_runs(loader.store, loader.last_build, arena);
    loader.names = store_step_names(loader.store, arena);
    loader.runs = arena_alloc(arena, loader.stored.count, sizeof *loader.runs);
    for (size_t i = 0; i < loader.stored.count; i++) {
        const struct stored_run *run = &loader.stored.items[i];
        loader.runs[i] = (struct step_run){run->began_us, run->length_us, .tree = run->tree};
    }
    for (size_t i = 0; i < selection->units.count; i++) {
        const struct state_entry *unit = &selection->units.items[i];
        index_put(&loader.units_by_output,
                  unit->output ? digest_text(unit->output) : build_tree_stem(unit->trace), i);
    }
    return loader;
}

static struct steps close_loader(struct loader *loader)
{
    map_release(&loader->units_by_output);
    free(loader->outputs.items);
    free(loader->packed.items);
    return (struct steps){loader->runs,
                          arena_adopt(loader->arena, loader->items.items),
                          arena_adopt(loader->arena, loader->nodes.items),
                          arena_adopt(loader->arena, loader->inputs.items),
                          loader->stored.count,
                          loader->items.count,
                          loader->nodes.count,
                          loader->inputs.count};
}

static void enter_tree(struct loader *loader, const char *tree)
{
    loader->tree = tree;
    loader->outputs.count = 0;
    VECTOR_EXTEND(&loader->outputs, loader->names.count + 1);
}

/* A unit whose output is not known goes by its trace, which is named after the object or after its stem. */
static uint32_t find_unit(const struct loader *loader, const char *output)
{
    const uint32_t unit = index_get(&loader->units_by_output, digest_text(output));
    return unit != NO_INDEX ? unit : index_get(&loader->units_by_output, build_tree_stem(output));
}

static struct output *find_output(struct loader *loader, uint32_t id, enum step_kind kind)
{
    struct output *output = &loader->outputs.items[id < loader->names.count ? id : 0];
    if (!output->path) {
        const char *name = store_step_name(loader->store, &loader->names, id);
        const char *path =
            *loader->tree ? path_tidy(loader->arena, path_join(loader->arena, loader->tree, name)) : name;
        *output = (struct output){path, kind == STEP_COMPILE ? find_unit(loader, path) : NO_INDEX,
                                  .node = NO_INDEX};
    }
    return output;
}

static void add_graph(struct loader *loader, int64_t id)
{
    struct packed_graph graph = {0};
    store_graph(loader->store, id, &graph);
    const uint32_t first_node = (uint32_t)loader->nodes.count;
    uint32_t first_input = (uint32_t)loader->inputs.count;
    for (const struct packed_node *node = graph.nodes.items; node < VECTOR_END(&graph.nodes); node++) {
        struct output *output = find_output(loader, node->output, node->kind);
        output->node = (uint32_t)loader->nodes.count;
        VECTOR_PUSH(&loader->nodes,
                    (struct step_node){
                        output->path, store_step_name(loader->store, &loader->names, node->rule), node->kind,
                        output->unit, NO_INDEX, first_input, node->input_count, node->trigger_count});
        first_input += node->input_count;
    }
    for (const uint32_t *input = graph.inputs.items; input < VECTOR_END(&graph.inputs); input++)
        VECTOR_PUSH(&loader->inputs, *input == NO_INDEX ? NO_INDEX : first_node + *input);
    packed_graph_release(&graph);
}

static bool made_selected_compile(const struct loader *loader, const struct step_run *run, uint32_t unit)
{
    return unit != NO_INDEX && timeline_run_holds(run, &loader->selection->units.items[unit].compile);
}

/* Adds `packed`. Runs are added newest first. Of an output that has a step already, only that of a selected
 * compile is kept, so that a long history takes little memory. */
static void add_run(struct loader *loader, uint32_t position)
{
    struct step_run *run = &loader->runs[position];
    run->first_step = loader->items.count;
    for (const struct packed_step *step = loader->packed.items; step < VECTOR_END(&loader->packed); step++) {
        struct output *output = find_output(loader, step->output, step->kind);
        if (output->has_step && !made_selected_compile(loader, run, output->unit))
            continue;
        if (!output->has_step && output->node != NO_INDEX)
            loader->nodes.items[output->node].latest_step = (uint32_t)loader->items.count;
        output->has_step = true;
        VECTOR_PUSH(&loader->items,
                    (struct step){output->path, step->kind, step->start_us, step->end_us, .run = position,
                                  .node = output->node, .unit = output->unit});
    }
    run->step_count = loader->items.count - run->first_step;
}

/* Why the database has nothing of ninja's for the selection. */
static const char *explain_absence(const struct loader *loader)
{
    return loader->last_build <= store_last_build_without_steps(loader->store)
               ? "that history is of format 1, which stored no steps"
               : "there was no " NINJA_MANIFEST " or " NINJA_LOG;
}

struct loaded_steps steps_load(const struct selection *selection, struct arena *arena)
{
    struct loader loader = open_loader(selection, arena);
    const struct ninja_trees trees = store_ninja_trees(loader.store, loader.last_build, arena);
    for (const struct ninja_tree *tree = trees.items; tree < VECTOR_END(&trees); tree++) {
        enter_tree(&loader, tree->path);
        add_graph(&loader, tree->graph);
        for (uint32_t i = (uint32_t)loader.stored.count; i-- > 0;) {
            if (!text_same(loader.runs[i].tree, tree->path))
                continue;
            store_run_steps(loader.store, loader.stored.items[i].id, &loader.packed);
            add_run(&loader, i);
        }
    }
    struct loaded_steps loaded = {.steps = close_loader(&loader)};
    if (!trees.count)
        loaded.log_problem = loaded.graph_problem = explain_absence(&loader);
    for (const struct ninja_tree *tree = trees.items; tree < VECTOR_END(&trees); tree++) {
        loaded.graph_problem = loaded.graph_problem ? loaded.graph_problem : tree->graph_problem;
        loaded.log_problem =
            loaded.log_problem || loaded.steps.count ? loaded.log_problem : tree->log_problem;
    }
    return loaded;
}

/* After a change of clocks, or when a cache served every step, no run has the dates of the compiles. The runs
 * of a log that is still there describe the present state all the same, though not a past or exported one. */
static const struct step_run *choose_run(const struct loader *loader, const char *log_problem)
{
    const struct selection *selection = loader->selection;
    const struct steps steps = {loader->runs, .run_count = loader->stored.count};
    const struct step_run *busiest = timeline_busiest_run(&steps, &selection->units);
    const bool is_present = selection->source == ENTRIES_OF_STATE && !selection_is_past(selection);
    return !busiest && is_present && !log_problem ? timeline_longest_run(&steps) : busiest;
}

static void add_chosen_run(struct loader *loader, struct loaded_steps *loaded)
{
    const struct selection *selection = loader->selection;
    const uint32_t position = (uint32_t)(loaded->run - loader->runs);
    const struct stored_run *run = &loader->stored.items[position];
    struct ninja_trees trees = store_ninja_trees(loader->store, run->build, loader->arena);
    /* One scan may find the runs of several builds, and stores the graph for the last. */
    if (!ninja_trees_find(&trees, run->tree))
        trees = store_ninja_trees(loader->store, loader->last_build, loader->arena);
    const struct ninja_tree *tree = ninja_trees_find(&trees, run->tree);
    enter_tree(loader, run->tree);
    add_graph(loader, tree ? tree->graph : 0);
    store_run_steps(loader->store, run->id, &loader->packed);
    if (!selection_is_past(selection) &&
        logged_steps_keep(selection->database->layout.roots.build, run, &loader->packed))
        loaded->whole_in_build = run->build;
    add_run(loader, position);
    steps_share_wall_time(loader->items.items, loader->items.count);
    loaded->graph_problem = tree ? tree->graph_problem : "it was not stored";
}

struct loaded_steps steps_load_run(const struct selection *selection, struct arena *arena)
{
    struct loader loader = open_loader(selection, arena);
    const struct ninja_trees trees = store_ninja_trees(loader.store, loader.last_build, arena);
    struct loaded_steps loaded = {.log_problem =
                                      trees.count ? trees.items[0].log_problem : explain_absence(&loader)};
    loaded.run = choose_run(&loader, loaded.log_problem);
    if (loaded.run)
        add_chosen_run(&loader, &loaded);
    loaded.steps = close_loader(&loader);
    return loaded;
}
