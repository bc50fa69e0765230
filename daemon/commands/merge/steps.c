/* Copies the runs of ninja and the graphs that belong to a group's builds. */
#include "commands/merge/merge.h"

static uint32_t copy_step_name(struct merge *merge, const struct input *input, uint32_t id)
{
    return step_names_intern(&merge->step_names, store_step_name(input->store, &input->step_names, id));
}

static int64_t copy_graph(struct merge *merge, struct input *input, int64_t id)
{
    int64_t copy = map_get(&input->graphs, digest_pair((uint64_t)id, 0));
    if (copy || !id)
        return copy;
    struct packed_graph graph = {0};
    store_graph(input->store, id, &graph);
    for (struct packed_node *node = graph.nodes.items; node < VECTOR_END(&graph.nodes); node++) {
        node->output = copy_step_name(merge, input, node->output);
        node->rule = copy_step_name(merge, input, node->rule);
    }
    if ((copy = store_intern_graph(merge->store, &graph)))
        map_put(&input->graphs, digest_pair((uint64_t)id, 0), (uint32_t)copy);
    packed_graph_release(&graph);
    return copy;
}

/* Two exports of one directory share their older runs, and the earlier may have only a part of its last. */
static void copy_run(struct merge *merge, const struct input *input, struct stored_run run, int64_t build)
{
    struct arena arena = {0};
    struct packed_steps steps = {0};
    const struct stored_runs kept = store_runs_of_tree(merge->store, run.tree, run.began_us, &arena);
    const struct stored_run *same = kept.count && kept.items[0].began_us == run.began_us ? kept.items : NULL;
    if (!same || same->step_count < run.step_count) {
        store_run_steps(input->store, run.id, &steps);
        for (size_t i = 0; i < steps.count; i++)
            steps.items[i].output = copy_step_name(merge, input, steps.items[i].output);
        run.id = same ? same->id : 0;
        run.build = build;
        store_put_run(merge->store, &run, &steps);
    }
    free(steps.items);
    arena_release(&arena);
}

static void copy_steps_of_member(struct merge *merge, const struct input_build *member, int64_t build)
{
    struct input *input = member->input;
    struct arena arena = {0};
    if (!input->step_names.items) {
        input->step_names = store_step_names(input->store, &input->step_arena);
        input->runs = store_runs(input->store, INT64_MAX, &input->step_arena);
    }
    /* A run whose own build is gone joins the next that is kept. */
    for (const struct stored_run *run = input->runs.items; run < VECTOR_END(&input->runs); run++)
        if (run->build > input->steps_build && run->build <= member->build.id)
            copy_run(merge, input, *run, build);
    input->steps_build = max_i64(input->steps_build, member->build.id);
    const struct ninja_trees trees = store_ninja_trees(input->store, member->build.id, &arena);
    for (struct ninja_tree *tree = trees.items; tree < VECTOR_END(&trees); tree++) {
        tree->build = build;
        tree->graph = copy_graph(merge, input, tree->graph);
        store_put_ninja_tree(merge->store, tree);
    }
    if (member->build.id <= store_last_build_without_steps(input->store))
        store_set_last_build_without_steps(merge->store, build);
    arena_release(&arena);
}

void copy_steps(struct merge *merge, const struct group *group)
{
    for (size_t i = 0; i < group->members.count; i++)
        copy_steps_of_member(merge, group->members.items[i], group->build.id);
}
