#include "commands/advice/include_graph.h"

#include "buildtally/format.h"
#include "commands/advice/dependencies.h"
#include "store/names.h"
#include "store/versions.h"

static void forget_unit(struct include_graph *graph)
{
    for (uint32_t node = 0; node < graph->nodes.count; node++) {
        graph->nodes_by_file.items[graph->nodes.items[node].file] = 0;
        graph->nodes_by_base.items[include_graph_file(graph, node)->base] = 0;
    }
    graph->nodes.count = graph->arcs.count = 0;
}

static void add_node(struct include_graph *graph, uint32_t file, struct directive_list lines)
{
    const uint32_t base = directives_file(&graph->directives, file)->base;
    VECTOR_EXTEND(&graph->nodes_by_file, (size_t)file + 1);
    VECTOR_EXTEND(&graph->nodes_by_base, (size_t)base + 1);
    VECTOR_PUSH(
        &graph->nodes,
        (struct include_node){.file = file, .lines = lines, .namesake = graph->nodes_by_base.items[base]});
    graph->nodes_by_file.items[file] = graph->nodes_by_base.items[base] = (uint32_t)graph->nodes.count;
}

static void add_dependencies(struct include_graph *graph, const struct state_entry *unit)
{
    struct directives *directives = &graph->directives;
    store_set(directives->database->store, unit->compile.inputs, &graph->versions);
    for (size_t i = 0; i < graph->versions.count; i++) {
        const struct included_version *version = directives_of_version(directives, graph->versions.items[i]);
        if (!include_graph_find(graph, version->file))
            add_node(graph, version->file, version->lines);
    }
    if (!graph->nodes.count)
        add_node(graph, unit->source_id, directives_on_disk(directives, unit->source_id));
}

/* -MMD leaves system headers out of the dependencies, so a span may bring a new file. */
static void add_span(struct include_graph *graph, const struct span *span)
{
    if (!include_graph_find(graph, span->key))
        add_node(graph, span->key, directives_on_disk(&graph->directives, span->key));
    const uint32_t number = include_graph_find(graph, span->key) - 1;
    const uint32_t parent = span->depth ? graph->open_nodes.items[span->depth - 1] : 0;
    struct include_node *node = &graph->nodes.items[number];
    if (!node->traced_parent) {
        node->traced_parent = parent + 1;
        node->start_us = span->start_us;
        node->end_us = span->start_us + span->duration_us;
    }
    node->self_us += span->duration_us;
    graph->nodes.items[parent].self_us -= span->duration_us;
    VECTOR_EXTEND(&graph->open_nodes, (size_t)span->depth + 1);
    graph->open_nodes.items[span->depth] = number;
}

static void load_nodes(struct include_graph *graph, const struct state_entry *unit)
{
    const struct database *database = graph->directives.database;
    forget_unit(graph);
    search_path_use(&graph->search, database, unit->compile.flags);
    add_dependencies(graph, unit);
    struct pack_reader reader =
        unpack_begin(SPAN_HEADER, store_spans(database->store, unit->compile.id, SPAN_HEADER));
    for (struct span span; unpack_span(&reader, &span) && span.key && span.key <= graph->last_file;)
        add_span(graph, &span);
    if (unpack_failed(&reader))
        store_report_damage(database->store);
}

/* The node that the directive leads to, from 1; or 0. */
static uint32_t resolve(struct include_graph *graph, uint32_t directive)
{
    const uint32_t base = graph->directives.all.items[directive].base;
    uint32_t best = 0;
    uint32_t best_rank = RANK_NEVER;
    for (uint32_t node = base < graph->nodes_by_base.count ? graph->nodes_by_base.items[base] : 0; node;
         node = graph->nodes.items[node - 1].namesake) {
        const uint32_t rank = search_path_rank(&graph->search, &graph->directives, directive,
                                               graph->nodes.items[node - 1].file);
        if (rank < best_rank) {
            best = node;
            best_rank = rank;
        }
    }
    return best;
}

/* A line was skipped if its file is not among the dependencies, or was first parsed only later. */
static void judge_condition(struct include_graph *graph, uint32_t from, uint32_t number,
                            bool has_dependencies)
{
    struct directive *directive = &graph->directives.all.items[number];
    const uint32_t found = resolve(graph, number);
    const struct include_node *includer = &graph->nodes.items[from];
    const struct include_node *included = found ? &graph->nodes.items[found - 1] : NULL;
    if (!included)
        directive->was_skipped |= has_dependencies;
    else if (included->traced_parent == from + 1)
        directive->was_taken = true;
    else if (included->traced_parent && includer->traced_parent && included->start_us >= includer->end_us)
        directive->was_skipped = true;
}

static void learn_conditions(struct include_graph *graph, uint32_t node)
{
    const struct directive_list lines = graph->nodes.items[node].lines;
    for (uint32_t i = 0; lines.has_conditions && i < lines.count; i++) {
        const uint32_t number = graph->directives.lists.items[lines.first + i];
        if (graph->directives.all.items[number].is_conditional &&
            !graph->directives.all.items[number].was_taken)
            judge_condition(graph, node, number, node < graph->versions.count);
    }
}

void include_graph_open(struct include_graph *graph, struct query *query, const struct selection *selection,
                        enum graph_use use)
{
    *graph = (struct include_graph){.query = query,
                                    .use = use,
                                    .last_file = store_last_name(selection->database->store, SPAN_HEADER),
                                    .directives = directives_begin(selection->database, query->arena)};
    for (const struct state_entry *unit = selection->units.items; unit < VECTOR_END(&selection->units);
         unit++) {
        load_nodes(graph, unit);
        if (use == GRAPH_COSTS)
            include_costs_learn(&graph->costs, graph, unit);
        for (uint32_t node = 0; node < graph->nodes.count; node++)
            learn_conditions(graph, node);
    }
}

static void add_lines(struct include_graph *graph, uint32_t from)
{
    const struct directive_list lines = graph->nodes.items[from].lines;
    for (uint32_t i = 0; i < lines.count; i++) {
        const uint32_t number = graph->directives.lists.items[lines.first + i];
        const struct directive *directive = &graph->directives.all.items[number];
        const uint32_t found = directive->was_skipped && !directive->was_taken ? 0 : resolve(graph, number);
        if (!found)
            continue;
        VECTOR_PUSH(&graph->arcs, (struct arc){from, found - 1, number});
        graph->nodes.items[found - 1].has_parent_line |=
            graph->nodes.items[found - 1].traced_parent == from + 1;
    }
}

void include_graph_load(struct include_graph *graph, const struct state_entry *unit)
{
    load_nodes(graph, unit);
    const struct include_node *nodes = graph->nodes.items;
    for (uint32_t node = 0; node < graph->nodes.count; node++)
        add_lines(graph, node);
    /* What a macro or -include brought in, or a file that cannot be read. */
    for (uint32_t node = 1; node < graph->nodes.count; node++)
        if (nodes[node].traced_parent && !nodes[node].has_parent_line)
            VECTOR_PUSH(&graph->arcs, (struct arc){nodes[node].traced_parent - 1, node, 0});
    dominators_find(&graph->dominators, graph->nodes.count, &graph->arcs);
    if (graph->use == GRAPH_COSTS)
        include_costs_price(&graph->costs, graph, unit);
}

void include_graph_close(struct include_graph *graph)
{
    directives_release(&graph->directives);
    search_path_release(&graph->search);
    dominators_release(&graph->dominators);
    include_costs_release(&graph->costs);
    free(graph->nodes.items);
    free(graph->arcs.items);
    free(graph->nodes_by_file.items);
    free(graph->nodes_by_base.items);
    free(graph->versions.items);
    free(graph->open_nodes.items);
}

bool include_graph_check(const struct include_graph *graph, const struct selection *selection,
                         struct error *err)
{
    const struct directives *directives = &graph->directives;
    const char *root = directives->database->layout.roots.source;
    if (!dependencies_check(&selection->units, graph->query->reply, err))
        return false;
    if (directives->unreadable_own_files == directives->own_files) {
        error_set(err, ERROR_MISSING,
                  "the #include lines are not known: that needs the sources, which were in '%s'",
                  root ? root : "?");
        return error_hint(err, "say where they are now with --source-root DIR");
    }
    if (directives->unreadable_own_files)
        reply_say(graph->query->reply, BLOCK_NOTE,
                  "cannot read %s, such as '%s'; a line there may keep in a header that seems to go",
                  format_plural(directives->unreadable_own_files, "source file").text,
                  directives->unreadable_example);
    return true;
}
