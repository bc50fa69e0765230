#include "store/steps.h"

#include "store/sql.h"

#define LAST_BUILD_WITHOUT_STEPS "last_build_without_steps"

/* gc leaves gaps among the numbers, but a wider one than this is damage. */
enum { MOST_STEP_NAMES = 1 << 26 };

struct strings store_step_names(struct store *store, struct arena *arena)
{
    struct strings names = {0};
    struct cursor rows = sql_select(store, SQL_STEP_NAMES, NO_SPAN_KIND, NO_VALUES);
    while (cursor_next(&rows)) {
        const uint32_t id = cursor_id(&rows);
        if (id >= MOST_STEP_NAMES)
            continue;
        VECTOR_EXTEND(&names, (size_t)id + 1);
        names.items[id] = cursor_required_copy(&rows, arena);
    }
    arena_adopt(arena, (void *)names.items);
    return names;
}

const char *store_step_name(struct store *store, const struct strings *names, uint32_t id)
{
    if (id < names->count && names->items[id])
        return names->items[id];
    store_report_damage(store);
    return "";
}

static void load_names(struct step_names *names)
{
    struct cursor rows = sql_select(names->store, SQL_STEP_NAMES, NO_SPAN_KIND, NO_VALUES);
    while (cursor_next(&rows)) {
        const uint32_t id = cursor_id(&rows);
        const char *name = cursor_required_text(&rows).bytes;
        if (id)
            map_put(&names->ids, digest_text(name), id);
    }
    names->is_loaded = true;
}

uint32_t step_names_intern(struct step_names *names, const char *name)
{
    if (!names->is_loaded)
        load_names(names);
    const struct digest key = digest_text(name);
    uint32_t id = map_get(&names->ids, key);
    if (id)
        return id;
    id = (uint32_t)sql_integer(names->store, SQL_ADD_STEP_NAME, NO_SPAN_KIND, VALUES(as_text(name)));
    if (id)
        map_put(&names->ids, key, id);
    return id;
}

void step_names_release(struct step_names *names)
{
    map_release(&names->ids);
    *names = (struct step_names){.store = names->store};
}

int64_t store_intern_graph(struct store *store, const struct packed_graph *graph)
{
    struct buffer bytes = {0};
    pack_graph(graph, &bytes);
    const struct value hash = as_integer((int64_t)digest_of(bytes.items, bytes.count, 0).low);
    int64_t id = sql_integer(store, SQL_FIND_GRAPH, NO_SPAN_KIND, VALUES(hash));
    if (!id)
        id = sql_integer(store, SQL_ADD_GRAPH, NO_SPAN_KIND, VALUES(hash, as_blob(buffer_slice(&bytes))));
    free(bytes.items);
    return id;
}

void store_graph(struct store *store, int64_t id, struct packed_graph *graph)
{
    struct cursor row = sql_select(store, SQL_GRAPH, NO_SPAN_KIND, VALUES(as_integer(id)));
    const bool is_read = cursor_next(&row) && unpack_graph(cursor_blob(&row), graph);
    cursor_close(&row);
    if (!is_read)
        graph->nodes.count = graph->inputs.count = 0;
    if (!is_read && id)
        store_report_damage(store);
}

void store_put_run(struct store *store, const struct stored_run *run, const struct packed_steps *steps)
{
    struct buffer bytes = {0};
    pack_steps(steps, &bytes);
    sql_run(store, SQL_PUT_RUN, NO_SPAN_KIND,
            VALUES(as_integer(run->id), as_text(run->tree), as_integer(run->build), as_integer(run->began_us),
                   as_integer(run->length_us), as_integer((int64_t)steps->count),
                   as_blob(buffer_slice(&bytes))));
    free(bytes.items);
}

/* Keeps a damaged time from overflowing a sum. */
static int64_t read_time(struct cursor *row)
{
    return min_i64(max_i64(cursor_integer(row), 0), INT64_C(1) << 54);
}

static struct stored_runs read_runs(struct cursor rows, struct arena *arena)
{
    struct stored_runs runs = {0};
    while (cursor_next(&rows)) {
        struct stored_run run = {.id = cursor_integer(&rows)};
        run.tree = cursor_required_copy(&rows, arena);
        run.build = cursor_integer(&rows);
        run.began_us = read_time(&rows);
        run.length_us = read_time(&rows);
        run.step_count = cursor_id(&rows);
        VECTOR_PUSH(&runs, run);
    }
    arena_adopt(arena, runs.items);
    return runs;
}

struct stored_runs store_runs(struct store *store, int64_t build, struct arena *arena)
{
    return read_runs(sql_select(store, SQL_RUNS_UP_TO, NO_SPAN_KIND, VALUES(as_integer(build))), arena);
}

struct stored_runs store_runs_of_tree(struct store *store, const char *tree, int64_t time_us,
                                      struct arena *arena)
{
    return read_runs(
        sql_select(store, SQL_RUNS_OF_TREE, NO_SPAN_KIND, VALUES(as_text(tree), as_integer(time_us))), arena);
}

void store_run_steps(struct store *store, int64_t run, struct packed_steps *steps)
{
    struct cursor row = sql_select(store, SQL_RUN_STEPS, NO_SPAN_KIND, VALUES(as_integer(run)));
    const bool is_read = cursor_next(&row) && unpack_steps(cursor_blob(&row), steps);
    cursor_close(&row);
    if (!is_read) {
        steps->count = 0;
        store_report_damage(store);
    }
}

int64_t store_first_build_ending_after(struct store *store, int64_t least, int64_t time_us)
{
    return sql_integer(store, SQL_FIRST_BUILD_ENDING_AFTER, NO_SPAN_KIND,
                       VALUES(as_integer(least), as_integer(time_us)));
}

struct ninja_trees store_ninja_trees(struct store *store, int64_t build, struct arena *arena)
{
    struct ninja_trees trees = {0};
    struct cursor rows = sql_select(store, SQL_NINJA_TREES, NO_SPAN_KIND, VALUES(as_integer(build)));
    while (cursor_next(&rows)) {
        struct ninja_tree tree = {.path = cursor_required_copy(&rows, arena)};
        tree.build = cursor_integer(&rows);
        tree.graph = cursor_integer(&rows);
        tree.graph_problem = cursor_copy(&rows, arena);
        tree.log_problem = cursor_copy(&rows, arena);
        VECTOR_PUSH(&trees, tree);
    }
    arena_adopt(arena, trees.items);
    return trees;
}

const struct ninja_tree *ninja_trees_find(const struct ninja_trees *trees, const char *path)
{
    for (size_t i = 0; i < trees->count; i++)
        if (text_same(trees->items[i].path, path))
            return &trees->items[i];
    return NULL;
}

void store_put_ninja_tree(struct store *store, const struct ninja_tree *tree)
{
    struct arena arena = {0};
    const struct ninja_trees trees = store_ninja_trees(store, tree->build, &arena);
    const struct ninja_tree *old = ninja_trees_find(&trees, tree->path);
    if (!old || old->graph != tree->graph || !text_same(old->graph_problem, tree->graph_problem) ||
        !text_same(old->log_problem, tree->log_problem))
        sql_run(store, SQL_PUT_NINJA_TREE, NO_SPAN_KIND,
                VALUES(as_text(tree->path), as_integer(tree->build), as_integer(tree->graph),
                       as_text(tree->graph_problem), as_text(tree->log_problem)));
    arena_release(&arena);
}

int64_t store_last_build_without_steps(struct store *store)
{
    return store_meta_integer(store, LAST_BUILD_WITHOUT_STEPS);
}

void store_set_last_build_without_steps(struct store *store, int64_t build)
{
    store_set_meta_integer(store, LAST_BUILD_WITHOUT_STEPS, build);
}

static void list_names_of_runs(struct store *store, struct map *used)
{
    struct arena arena = {0};
    struct packed_steps steps = {0};
    const struct stored_runs runs = store_runs(store, INT64_MAX, &arena);
    for (size_t i = 0; i < runs.count; i++) {
        store_run_steps(store, runs.items[i].id, &steps);
        for (size_t j = 0; j < steps.count; j++)
            map_put(used, digest_pair(steps.items[j].output, 0), 1);
    }
    free(steps.items);
    arena_release(&arena);
}

static void list_names_of_graphs(struct store *store, struct map *used)
{
    struct packed_graph graph = {0};
    struct cursor rows = sql_select(store, SQL_ALL_GRAPHS, NO_SPAN_KIND, NO_VALUES);
    while (cursor_next(&rows)) {
        store_graph(store, cursor_integer(&rows), &graph);
        for (size_t i = 0; i < graph.nodes.count; i++) {
            map_put(used, digest_pair(graph.nodes.items[i].output, 0), 1);
            map_put(used, digest_pair(graph.nodes.items[i].rule, 0), 1);
        }
    }
    packed_graph_release(&graph);
}

void store_prune_steps(struct store *store)
{
    struct arena arena = {0};
    struct map used = {0};
    sql_run(store, SQL_PRUNE_RUNS, NO_SPAN_KIND, NO_VALUES);
    sql_run(store, SQL_PRUNE_NINJA_TREES, NO_SPAN_KIND, NO_VALUES);
    sql_run(store, SQL_PRUNE_GRAPHS, NO_SPAN_KIND, NO_VALUES);
    list_names_of_runs(store, &used);
    list_names_of_graphs(store, &used);
    const struct strings names = store_step_names(store, &arena);
    for (size_t id = 0; id < names.count; id++)
        if (names.items[id] && !map_get(&used, digest_pair(id, 0)))
            sql_run(store, SQL_DROP_STEP_NAME, NO_SPAN_KIND, VALUES(as_integer((int64_t)id)));
    map_release(&used);
    arena_release(&arena);
}
