/* `includes`: what deleting each of the project's #include lines would save. */
#include "commands/advice/includes.h"

#include "analysis/include_savings.h"
#include "buildtally/format.h"
#include "buildtally/refuted.h"
#include "commands/advice/dependencies.h"
#include "commands/advice/edit_text.h"
#include "commands/advice/include_loader.h"
#include "commands/coverage.h"
#include "commands/edits.h"
#include "commands/findings.h"
#include "commands/handlers.h"
#include "commands/listing.h"
#include "commands/name_pattern.h"

struct includes_options {
    struct row_options rows;
    const char *pattern; /* NULL for any line. */
    bool verifies;
};

static struct table *lines_table(struct query *query, const struct selection *selection,
                                 const struct directives *directives, const struct line_savings *savings,
                                 const char *pattern)
{
    static const struct column columns[] = {
        {"saving_us", "saving", COLUMN_TIME}, {"share_percent", "share", COLUMN_SHARE},
        {"units", "units", COLUMN_COUNT},     {"dependents", "of", COLUMN_COUNT},
        {"name", "line", COLUMN_PATH},        {"include", "includes", COLUMN_PATH},
        {"file", NULL, COLUMN_PATH},          {"line", NULL, COLUMN_NUMBER},
        {"header", NULL, COLUMN_PATH}};
    const struct included_file *files = directives->files.items;
    struct table *table = reply_table(query->reply, "rows", NULL, columns, COUNT_OF(columns));
    const char *checkout = selection->database->layout.roots.checkout;
    const bool may_be_refuted = !selection->database->reads_no_files && refuted_any(checkout);
    const struct name_pattern wanted = name_pattern_of_text(pattern ? pattern : "", query->arena);
    int64_t refuted = 0;
    for (size_t i = 0; i < savings->count; i++) {
        const struct line_saving *line = &savings->items[i];
        const struct directive *directive = &directives->all.items[i];
        if (!line->readers)
            continue;
        const char *place =
            include_place(directives->files.items[directive->file].key, directive->line, query->arena);
        if (may_be_refuted && line->saving_us && refuted_holds(checkout, &(struct strings){&place, 1, 1})) {
            refuted++;
            continue;
        }
        const char *header =
            key_shown(files[line->header].key, selection->database->layout.build_prefix, query->arena);
        if (!pattern || name_pattern_fit(&wanted, place) || name_pattern_fit(&wanted, header) ||
            name_pattern_fit(&wanted, directive->spelling))
            table_row(table, (struct cell[]){cell_integer(line->saving_us),
                                             cell_percent(line->saving_us, selection->total_us),
                                             cell_integer(line->units), cell_integer(line->readers),
                                             cell_text(place), cell_text(directive->spelling),
                                             cell_text(files[directive->file].key),
                                             cell_integer(directive->line), cell_text(header)});
    }
    if (refuted)
        reply_say(query->reply, BLOCK_NOTE, "left out %s that a compile has shown to be needed",
                  format_plural(refuted, "line").text);
    return table;
}

static void add_findings(struct query *query, const struct table *table)
{
    for (size_t row = 0; findings_are_wanted(query) && row < table_row_count(table); row++)
        findings_add(query,
                     (struct finding){
                         "include", FINDING_WARNING, table_cell(table, row, "file").text,
                         table_cell(table, row, "line").integer,
                         arena_format(query->arena, "deleting `#include %s` would save %s in %s",
                                      table_cell(table, row, "include").text,
                                      format_time(table_cell(table, row, "saving_us").integer).text,
                                      format_plural(table_cell(table, row, "units").integer, "unit").text)});
}

static bool list_lines(struct query *query, const struct includes_options *wanted,
                       const struct selection *selection, struct include_loader *includes)
{
    struct line_savings savings = {0};
    for (uint32_t i = 0; i < selection->units.count; i++)
        line_savings_add(&savings, include_loader_load(includes, i));
    struct table *table =
        lines_table(query, selection, &includes->graph.directives, &savings, wanted->pattern);
    free(savings.items);
    const struct coverage coverage = coverage_of(selection);
    coverage_add_warnings(query, selection, &coverage);
    edits_add_note(query, selection);
    reply_fact(query->reply, "total_us", cell_integer(selection->total_us));
    reply_fact(query->reply, "lines", cell_integer((int64_t)table_row_count(table)));
    if (!table_row_count(table))
        reply_say(query->reply, BLOCK_NOTE, "no #include line of the project's own matches");
    else if (!wanted->verifies)
        reply_say(query->reply, BLOCK_HINT,
                  "savings overlap, and the code may need a line; --verify N compiles without the top N");
    if (!listing_finish(query, table, wanted->rows,
                        (struct listing){.sort = "saving_us", .limit = DEFAULT_ROWS, .name = "name"}))
        return false;
    add_findings(query, table);
    return true;
}

bool query_includes(struct query *query)
{
    const struct includes_options wanted = {row_options_of(query->request),
                                            request_argument(query->request, 0),
                                            query->request->options[OPTION_VERIFY] != NULL};
    struct selection selection;
    struct include_loader includes;
    if (!selection_make(query, selection_options_of(query->request), &selection))
        return false;
    if (coverage_explain_empty(query, &selection) || coverage_explain_no_spans(query, &selection))
        return true;
    selection_keep_latest(&selection);
    include_loader_open(&includes, selection.database, &selection.units, GRAPH_COSTS, query->arena);
    const bool ok = include_loader_check(&includes, query->reply, query->err) &&
                    list_lines(query, &wanted, &selection, &includes);
    include_loader_close(&includes);
    return ok;
}

static void including_table(struct query *query, const struct directives *directives,
                            const struct including_lines *lines, int64_t limit)
{
    static const struct column columns[] = {
        {"units", "units", COLUMN_COUNT}, {"only_way", "only way", COLUMN_COUNT},
        {"name", "line", COLUMN_PATH},    {"include", "includes", COLUMN_PATH},
        {"file", NULL, COLUMN_PATH},      {"line", NULL, COLUMN_NUMBER}};
    struct table *table =
        reply_table(query->reply, "lines", "Lines that keep it in", columns, COUNT_OF(columns));
    for (size_t i = 0; i < lines->count; i++) {
        const struct directive *directive = &directives->all.items[i];
        if (lines->items[i].units)
            table_row(table, (struct cell[]){
                                 cell_integer(lines->items[i].units), cell_integer(lines->items[i].only_way),
                                 cell_text(include_place(directives->files.items[directive->file].key,
                                                         directive->line, query->arena)),
                                 cell_text(directive->spelling),
                                 cell_text(directives->files.items[directive->file].key),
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

/* `users` are the units to read, of those that are selected. */
static void list_including_lines(const struct selection *selection, const struct state_entries *users,
                                 const struct header_query *headers, size_t count, int64_t limit)
{
    struct arena arena = {0};
    struct include_loader includes;
    struct including_lines *lines = arena_alloc(&arena, count, sizeof *lines);
    /* The cells point to the loader's texts. */
    include_loader_open(&includes, selection->database, users, GRAPH_SHAPE, headers[0].query->arena);
    struct error lack = {0};
    bool ok = true;
    for (size_t i = 0; i < count; i++) {
        struct reply *reply = headers[i].query->reply;
        ok = dependencies_check(&selection->units, reply, &lack) &&
             (!users->count || include_loader_check(&includes, reply, &lack));
        if (!ok)
            reply_say(reply, BLOCK_NOTE, "no list of the lines that keep it in, as %s", lack.message);
    }
    for (uint32_t unit = 0; ok && unit < users->count; unit++) {
        const struct include_graph *graph = include_loader_load(&includes, unit);
        for (size_t i = 0; i < count; i++)
            including_lines_add(&lines[i], graph, headers[i].header);
    }
    for (size_t i = 0; i < count; i++) {
        if (users->count)
            including_table(headers[i].query, &includes.graph.directives, &lines[i], limit);
        free(lines[i].items);
    }
    include_loader_close(&includes);
    arena_release(&arena);
}

void show_including_lines(struct query *query, const struct selection *selection, uint32_t header,
                          int64_t limit)
{
    const struct state_entries users =
        dependencies_users(selection->database->store, &selection->units, header, query->arena);
    list_including_lines(selection, &users, &(struct header_query){header, query}, 1, limit);
}

void show_including_lines_of_each(const struct selection *selection, const struct header_query *headers,
                                  size_t count, int64_t limit)
{
    struct state_entries users = {0};
    for (size_t i = 0; i < selection->units.count; i++)
        if (selection->units.items[i].compile.inputs)
            VECTOR_PUSH(&users, selection->units.items[i]);
    if (count)
        list_including_lines(selection, &users, headers, count, limit);
    free(users.items);
}
