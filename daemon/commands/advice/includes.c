#include "commands/advice/includes.h"

#include "commands/advice/dependencies.h"
#include "commands/coverage.h"
#include "commands/edits.h"
#include "commands/handlers.h"
#include "commands/listing.h"

void line_savings_add(struct line_savings *savings, const struct include_graph *graph)
{
    VECTOR_EXTEND(savings, graph->directives.all.count);
    for (size_t i = 0; graph->versions.count && i < graph->arcs.count; i++) {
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

static struct table *lines_table(const struct include_graph *graph, const struct line_savings *savings,
                                 int64_t whole_us)
{
    static const struct column columns[] = {
        {"saving_us", "saving", COLUMN_TIME}, {"share_percent", "share", COLUMN_SHARE},
        {"units", "units", COLUMN_COUNT},     {"dependents", "of", COLUMN_COUNT},
        {"name", "line", COLUMN_PATH},        {"include", "includes", COLUMN_PATH},
        {"file", NULL, COLUMN_PATH},          {"line", NULL, COLUMN_NUMBER},
        {"header", NULL, COLUMN_PATH}};
    struct query *query = graph->query;
    const struct included_file *files = graph->directives.files.items;
    const char *pattern = request_argument(query->request, 0);
    struct table *table = reply_table(query->reply, "rows", NULL, columns, COUNT_OF(columns));
    for (size_t i = 1; i < savings->count; i++) {
        const struct line_saving *line = &savings->items[i];
        const struct directive *directive = &graph->directives.all.items[i];
        if (!line->readers)
            continue;
        const char *place = directive_place(&graph->directives, directive);
        const char *header =
            key_shown(files[line->header].key, graph->directives.database->layout.build_prefix, query->arena);
        if (!pattern || strstr(place, pattern) || strstr(header, pattern) ||
            strstr(directive->spelling, pattern))
            table_row(table, (struct cell[]){
                                 cell_integer(line->saving_us), cell_percent(line->saving_us, whole_us),
                                 cell_integer(line->units), cell_integer(line->readers), cell_text(place),
                                 cell_text(directive->spelling), cell_text(files[directive->file].key),
                                 cell_integer(directive->line), cell_text(header)});
    }
    return table;
}

static bool list_lines(struct include_graph *graph, const struct selection *selection)
{
    struct query *query = graph->query;
    struct line_savings savings = {0};
    for (size_t i = 0; i < selection->units.count; i++) {
        include_graph_load(graph, &selection->units.items[i]);
        line_savings_add(&savings, graph);
    }
    struct table *table = lines_table(graph, &savings, selection->total_us);
    free(savings.items);
    const struct coverage coverage = coverage_of(selection);
    coverage_add_warnings(query, selection, &coverage);
    edits_add_note(query, selection);
    reply_fact(query->reply, "total_us", cell_integer(selection->total_us));
    reply_fact(query->reply, "lines", cell_integer((int64_t)table_row_count(table)));
    if (!table_row_count(table))
        reply_say(query->reply, BLOCK_NOTE, "no #include line of the project's own matches");
    else if (!query_option(query, OPTION_VERIFY))
        reply_say(query->reply, BLOCK_HINT,
                  "savings overlap, and the code may need a line; --verify N compiles without the top N");
    return listing_finish(query, table, row_options_of(query->request),
                          (struct listing){.sort = "saving_us", .limit = DEFAULT_ROWS, .name = "name"});
}

bool query_includes(struct query *query)
{
    struct selection selection;
    struct include_graph graph;
    if (!selection_make(query, selection_options_of(query->request), &selection))
        return false;
    if (coverage_explain_empty(query, &selection))
        return true;
    selection_keep_latest(&selection);
    include_graph_open(&graph, query, &selection, GRAPH_COSTS);
    const bool ok = include_graph_check(&graph, &selection, query->err) && list_lines(&graph, &selection);
    include_graph_close(&graph);
    return ok;
}

/* Goes back from the header to the nearest lines of the project's own. `units` counts where a line is the
 * only way to the header. */
static void add_keeping_lines(struct line_savings *lines, const struct include_graph *graph, uint32_t header)
{
    const struct dominators *dominators = &graph->dominators;
    bool *is_seen = memory_zeroed(graph->nodes.count, sizeof *is_seen);
    struct ids pending = {0};
    VECTOR_EXTEND(lines, graph->directives.all.count);
    is_seen[header] = true;
    for (VECTOR_PUSH(&pending, header); pending.count;) {
        const uint32_t node = pending.items[--pending.count];
        for (uint32_t in = dominators->nodes.items[node].first_in; in;
             in = dominators->links.items[in - 1].next_in) {
            const struct arc *arc = &graph->arcs.items[in - 1];
            if (include_graph_is_own(graph, arc)) {
                lines->items[arc->label].readers++;
                lines->items[arc->label].units +=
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

static void keeping_table(const struct include_graph *graph, int64_t limit, const struct line_savings *lines)
{
    static const struct column columns[] = {
        {"units", "units", COLUMN_COUNT}, {"only_way", "only way", COLUMN_COUNT},
        {"name", "line", COLUMN_PATH},    {"include", "includes", COLUMN_PATH},
        {"file", NULL, COLUMN_PATH},      {"line", NULL, COLUMN_NUMBER}};
    struct query *query = graph->query;
    struct table *table =
        reply_table(query->reply, "lines", "Lines that keep it in", columns, COUNT_OF(columns));
    for (size_t i = 1; i < lines->count; i++) {
        const struct directive *directive = &graph->directives.all.items[i];
        if (lines->items[i].readers)
            table_row(table, (struct cell[]){cell_integer(lines->items[i].readers),
                                             cell_integer(lines->items[i].units),
                                             cell_text(directive_place(&graph->directives, directive)),
                                             cell_text(directive->spelling),
                                             cell_text(graph->directives.files.items[directive->file].key),
                                             cell_integer(directive->line)});
    }
    listing_apply(query, table,
                  &(struct listing){"units", limit, "name", "line", (const char *const[]){NULL}, 0});
    /* The lines have no total, as a unit may read several. */
    if (table->footer_count) {
        table->footer_count--;
        table->cells.count -= table->column_count;
    }
}

static bool list_keeping_lines(struct query *query, int64_t limit, const struct selection *users,
                               uint32_t header, struct error *lack)
{
    struct include_graph graph;
    struct line_savings lines = {0};
    include_graph_open(&graph, query, users, GRAPH_SHAPE);
    const bool ok = include_graph_check(&graph, users, lack);
    for (size_t i = 0; ok && i < users->units.count; i++) {
        include_graph_load(&graph, &users->units.items[i]);
        const uint32_t node = include_graph_find(&graph, header);
        if (node && dominators_reach(&graph.dominators, node - 1))
            add_keeping_lines(&lines, &graph, node - 1);
    }
    keeping_table(&graph, limit, &lines);
    free(lines.items);
    include_graph_close(&graph);
    return ok;
}

void show_keeping_lines(struct query *query, const struct selection *selection, uint32_t header,
                        int64_t limit)
{
    const struct selection users = selection_of_entries(
        selection, dependencies_users(selection->database->store, &selection->units, header, query->arena));
    struct error lack = {0};
    if (!dependencies_check(&selection->units, query->reply, &lack) ||
        (users.count && !list_keeping_lines(query, limit, &users, header, &lack)))
        reply_say(query->reply, BLOCK_NOTE, "no list of the lines that keep it in, as %s", lack.message);
}
