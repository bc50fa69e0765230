#include "ingest/ninja_history.h"

#include "buildtally/file.h"
#include "formats/build_tree.h"
#include "store/builds.h"

/* A run is dated only to some milliseconds, so its build is looked up by a moment a little way into it. */
enum { INTO_RUN_US = 20000 };

/* One update of one tree. */
struct update {
    struct store *store;
    struct step_names *names;
    struct followed_tree *tree;
    const char *directory; /* The tree's. */
    struct build latest;
    int64_t least_build; /* That of the tree's last stored run, or else the first that may have steps. */
    bool is_first;       /* Nothing is stored of this tree. */
    bool has_stored_run;
    struct arena arena;
};

static int64_t store_edges(const struct update *update, const struct ninja_graph *graph)
{
    struct packed_graph packed = {0};
    for (const struct ninja_edge *edge = graph->edges.items + 1; edge < VECTOR_END(&graph->edges); edge++) {
        struct packed_node node = {.output = step_names_intern(update->names, edge->output),
                                   .kind = ninja_step_kind(edge->output, edge->rule),
                                   .input_count = edge->input_count,
                                   .trigger_count = edge->trigger_count};
        node.rule = step_names_intern(update->names, edge->rule);
        VECTOR_PUSH(&packed.nodes, node);
        /* Edges count from 1, and 0 stands for a source, which so becomes NO_INDEX. */
        for (uint32_t i = 0; i < edge->input_count; i++)
            VECTOR_PUSH(&packed.inputs, graph->inputs.items[edge->first_input + i] - 1);
    }
    const int64_t id = store_intern_graph(update->store, &packed);
    packed_graph_release(&packed);
    return id;
}

static void refresh_graph(const struct update *update)
{
    struct followed_tree *tree = update->tree;
    if (ninja_graph_is_current(&tree->graph))
        return;
    ninja_graph_release(&tree->graph);
    tree->graph_problem = (struct error){0};
    const bool is_read = ninja_graph_read(&tree->graph, update->directory, &tree->graph_problem);
    tree->graph_id = is_read ? store_edges(update, &tree->graph) : 0;
    ninja_graph_drop_inputs(&tree->graph);
}

/* A compacted log may name a step by any of its outputs. */
static struct packed_step pack_step(const struct update *update, const struct ninja_step *step)
{
    const struct ninja_graph *graph = &update->tree->graph;
    const uint32_t number = ninja_graph_find(graph, step->output);
    const struct ninja_edge edge =
        number ? graph->edges.items[number] : (struct ninja_edge){.output = step->output};
    return (struct packed_step){step_names_intern(update->names, edge.output),
                                ninja_step_kind(edge.output, edge.rule), step->start_us, step->end_us};
}

/* A run that compiled nothing may have made no build, and then counts towards the next. */
static int64_t find_build(const struct update *update, const struct ninja_run *run)
{
    const int64_t time_us = run->began_us + min_i64(run->length_us / 2, INTO_RUN_US);
    const int64_t found = store_first_build_ending_after(update->store, update->least_build, time_us);
    return found ? found : max_i64(update->latest.id + !update->is_first, update->least_build);
}

static void store_run(struct update *update, const struct ninja_log *log, const struct ninja_run *run,
                      int64_t replaced)
{
    struct packed_steps steps = {0};
    for (size_t i = 0; i < run->step_count; i++)
        VECTOR_PUSH(&steps, pack_step(update, &log->steps.items[run->first_step + i]));
    update->least_build = find_build(update, run);
    update->has_stored_run = true;
    store_put_run(update->store,
                  &(struct stored_run){replaced, update->tree->path, update->least_build, run->began_us,
                                       run->length_us, steps.count},
                  &steps);
    free(steps.items);
}

/* The runs of one tree never overlap. A run's estimated start moves a little as the log grows or is
 * compacted, so two are the same if the middle of either lies within the other. */
static const struct stored_run *find_stored(const struct stored_runs *stored, const struct ninja_run *run)
{
    for (const struct stored_run *old = stored->items; old < VECTOR_END(stored); old++) {
        const int64_t apart_us = old->began_us + old->length_us / 2 - run->began_us - run->length_us / 2;
        if (llabs(apart_us) <= max_i64(old->length_us, run->length_us) / 2)
            return old;
    }
    return NULL;
}

/* Runs before the last stored one are stored already, or gc has deleted them. But a new build may be older,
 * as after a clock was set back or a directory restored. */
static int64_t find_oldest_wanted_us(const struct update *update, const struct stored_run *last)
{
    if (!last)
        return 0;
    return update->latest.id > last->build ? min_i64(last->began_us, update->latest.began_us)
                                           : last->began_us;
}

static void store_new_runs(struct update *update, const struct ninja_log *log)
{
    const char *path = update->tree->path;
    const struct stored_runs newest = store_runs_of_tree(update->store, path, INT64_MAX, &update->arena);
    const struct stored_run *last = newest.count ? &newest.items[newest.count - 1] : NULL;
    const int64_t since_us = find_oldest_wanted_us(update, last);
    const struct stored_runs stored = store_runs_of_tree(update->store, path, since_us, &update->arena);
    update->least_build = max_i64(update->least_build, last ? last->build : 0);
    for (const struct ninja_run *run = log->runs.items; run < VECTOR_END(&log->runs); run++) {
        if (!run->length_us || run->began_us + run->length_us < since_us)
            continue;
        /* It has more steps now if it was stored while it ran. */
        const struct stored_run *old = find_stored(&stored, run);
        if (!old || (run->step_count > old->step_count && run->length_us >= old->length_us))
            store_run(update, log, run, old ? old->id : 0);
    }
}

static void refresh_runs(struct update *update)
{
    struct followed_tree *tree = update->tree;
    const char *path = path_join(&update->arena, update->directory,
                                 ninja_record_path(tree->graph.builddir, NINJA_LOG, &update->arena));
    struct stat status;
    struct ninja_log log = {0};
    const int64_t signature = file_signature(path, &status);
    if (tree->is_log_read && signature == tree->log_signature)
        return;
    tree->is_log_read = true;
    tree->log_signature = signature;
    tree->log_problem = (struct error){0};
    if (ninja_log_read_on(&log, path, &tree->graph, &tree->log_position, &tree->log_problem))
        store_new_runs(update, &log);
    if (log.runs.count && !log.runs.items[log.runs.count - 1].length_us)
        error_set(&tree->log_problem, ERROR_BAD_INPUT, "'%s' has 0 for every time, as samurai writes it",
                  path);
    ninja_log_release(&log);
}

/* Files that changed without a run say nothing of the builds that are over. */
static void store_tree(const struct update *update, const struct ninja_tree *old)
{
    const struct followed_tree *tree = update->tree;
    if (!old && tree->graph_problem.code == ERROR_MISSING && tree->log_problem.code == ERROR_MISSING &&
        !tree->graph.files.items[0].signature)
        return; /* Ninja was never here. */
    const bool is_over = old && update->latest.stage != BUILD_OPEN;
    const int64_t build = update->has_stored_run ? update->least_build
                                                 : max_i64(update->latest.id + is_over, update->least_build);
    store_put_ninja_tree(
        update->store, &(struct ninja_tree){tree->path, max_i64(build, old ? old->build : 0), tree->graph_id,
                                            tree->graph_problem.code ? tree->graph_problem.message : NULL,
                                            tree->log_problem.code ? tree->log_problem.message : NULL});
}

/* `builddir` may put a log below its manifest. */
void ninja_history_add_log(struct ninja_history *history, const char *directory, const char *path)
{
    struct arena arena = {0};
    char *tree = build_tree_is_probe(path) ? NULL : arena_string(&arena, path);
    for (char *slash = NULL; tree && (slash = strrchr(tree, '/'));) {
        *slash = '\0';
        if (file_exists(arena_format(&arena, "%s/%s/" NINJA_MANIFEST, directory, tree))) {
            if (!strings_contain(&history->paths, tree))
                VECTOR_PUSH(&history->paths, memory_checked(strdup(tree)));
            break;
        }
    }
    arena_release(&arena);
}

static void update_tree(struct step_names *names, struct followed_tree *tree, const char *directory)
{
    struct store *store = names->store;
    const char *path = tree->path;
    struct update update = {store, names, tree, .least_build = store_last_build_without_steps(store) + 1};
    update.directory = *path ? path_join(&update.arena, directory, path) : directory;
    update.latest = store_latest_build(store, BUILD_NOW, &update.arena);
    const struct ninja_trees trees = store_ninja_trees(store, INT64_MAX, &update.arena);
    const struct ninja_tree *old = ninja_trees_find(&trees, path);
    update.is_first = !old;
    refresh_graph(&update);
    refresh_runs(&update);
    store_tree(&update, old);
    arena_release(&update.arena);
}

void ninja_history_update(struct ninja_history *history, const char *directory)
{
    VECTOR_EXTEND(&history->trees, history->paths.count + 1);
    for (size_t i = 0; i < history->trees.count; i++) {
        history->trees.items[i].path = i ? history->paths.items[i - 1] : "";
        update_tree(&history->names, &history->trees.items[i], directory);
    }
}

void ninja_history_release(struct ninja_history *history)
{
    for (size_t i = 0; i < history->trees.count; i++)
        ninja_graph_release(&history->trees.items[i].graph);
    for (size_t i = 0; i < history->paths.count; i++)
        free((void *)history->paths.items[i]);
    free((void *)history->paths.items);
    free(history->trees.items);
    step_names_release(&history->names);
}
