#include "commands/costs/units.h"

#include "base/map.h"
#include "commands/coverage.h"
#include "commands/handlers.h"
#include "commands/name_search.h"
#include "commands/unity.h"

/* As --by spells them. */
static const char *const grouping_names[] = {
    [UNITS_APART] = NULL, [UNITS_BY_DIRECTORY] = "dir", [UNITS_BY_TARGET] = "target"};

static struct cell cell_if_traced(const struct unit_total *row, int64_t time_us)
{
    return row->traced_compiles ? cell_integer(time_us) : cell_null();
}

/* The rows that PATTERN asks for. */
struct wanted_rows {
    struct name_pattern pattern;
    struct unity_members members;
    struct map units_of_members;
};

static bool has_pattern(const void *pattern, const char *name)
{
    return name_pattern_fit(pattern, name) != FIT_NONE;
}

static void find_members(struct query *query, const struct selection *selection, struct wanted_rows *wanted)
{
    wanted->members =
        unity_find_members(query, selection->database,
                           &(struct unity_search){&selection->units, NULL, has_pattern, &wanted->pattern});
    for (size_t i = 0; i < wanted->members.count; i++)
        map_put(&wanted->units_of_members,
                digest_text(selection->units.items[wanted->members.items[i].unit].name), 1);
}

static bool is_wanted(const struct wanted_rows *wanted, const char *name)
{
    return !wanted->pattern.typed || has_pattern(&wanted->pattern, name) ||
           map_get(&wanted->units_of_members, digest_text(name));
}

/* With all its rows, in no order. */
static struct table *units_table(struct query *query, const struct selection *selection,
                                 enum unit_grouping grouping, const struct wanted_rows *wanted)
{
    const char *by = grouping_names[grouping];
    const struct column columns[] = {
        {"total_us", "total", COLUMN_TIME},
        {"share_percent", "share", COLUMN_SHARE},
        {"frontend_us", "front end", COLUMN_TIME},
        {"backend_us", "back end", COLUMN_TIME},
        {"wall_us", "wall", COLUMN_TIME},
        {"cpu_us", "cpu", COLUMN_TIME},
        {"peak_bytes", "memory", COLUMN_BYTES},
        {"compiles", selection->source == ENTRIES_OF_STATE ? NULL : "compiles", COLUMN_COUNT},
        {by ? "units" : NULL, by ? "units" : NULL, COLUMN_COUNT},
        {by ? NULL : "target", NULL, COLUMN_TEXT},
        {by ? NULL : "trace", NULL, COLUMN_PATH},
        {by ? NULL : "output", NULL, COLUMN_PATH},
        {"traced", NULL, COLUMN_FLAG},
        {"name", by ? by : "unit", COLUMN_PATH},
    };
    struct table *table = reply_table(query->reply, "rows", NULL, columns, COUNT_OF(columns));
    const struct unit_totals rows =
        unit_totals_of(&selection->units, grouping, selection->database->layout.build_prefix, query->arena);
    VECTOR_RESERVE(&table->cells, rows.count * COUNT_OF(columns));
    for (const struct unit_total *row = rows.items; row < VECTOR_END(&rows); row++) {
        const char *name = row->name ? row->name : UNITS_NO_TARGET;
        if (is_wanted(wanted, name))
            table_row(
                table,
                (struct cell[]){cell_integer(row->total_us), cell_percent(row->total_us, selection->total_us),
                                cell_if_traced(row, row->frontend_us), cell_if_traced(row, row->backend_us),
                                cell_known(row->wall_us), cell_known(row->cpu_us),
                                cell_known(row->peak_bytes), cell_integer(row->compiles),
                                cell_integer(row->units), cell_text(row->first->target),
                                cell_text(row->first->trace), cell_text(row->first->output),
                                cell_integer(row->traced_compiles == row->compiles), cell_text(name)});
    }
    return table;
}

void units_top(struct query *query, const struct selection *selection, int64_t limit)
{
    static const struct column columns[] = {
        {"total_us", "", COLUMN_TIME}, {"share_percent", "", COLUMN_SHARE}, {"name", "", COLUMN_PATH}};
    struct table *table = reply_table(query->reply, "top_units", "Slowest units", columns, COUNT_OF(columns));
    const struct unit_totals rows = unit_totals_slowest(&selection->units, (size_t)limit, query->arena);
    for (const struct unit_total *row = rows.items; row < VECTOR_END(&rows); row++)
        table_row(table,
                  (struct cell[]){cell_integer(row->total_us),
                                  cell_percent(row->total_us, selection->total_us + selection->link_us),
                                  cell_text(row->name)});
}

bool units_reply(struct query *query, struct selection *selection, enum unit_grouping grouping,
                 const char *pattern, struct row_options rows)
{
    const char *by = grouping_names[grouping];
    const char *const summed[] = {"total_us", "frontend_us", "backend_us",        "wall_us",
                                  "cpu_us",   "compiles",    by ? "units" : NULL, NULL};
    struct wanted_rows wanted = {0};
    if (pattern)
        wanted.pattern = name_pattern_for(query, selection->database, SPAN_HEADER, pattern);
    if (pattern && grouping == UNITS_APART)
        find_members(query, selection, &wanted);
    struct table *table = units_table(query, selection, grouping, &wanted);
    map_release(&wanted.units_of_members);
    unity_add_table(query, &selection->units, &wanted.members, row_limit(rows, DEFAULT_ROWS));
    if (!table_row_count(table) && !coverage_explain_empty(query, selection) && pattern)
        reply_say(query->reply, BLOCK_NOTE, "no unit has '%s' in its name", pattern);
    coverage_note_mixed_times(query, selection);
    return listing_finish(
        query, table, rows,
        (struct listing){"total_us", DEFAULT_ROWS, "name", by ? by : "unit", summed, selection->total_us});
}

bool query_units(struct query *query)
{
    const struct request *request = query->request;
    enum unit_grouping grouping = UNITS_APART;
    while (!text_same(request->options[OPTION_BY], grouping_names[grouping]) && grouping < UNITS_BY_TARGET)
        grouping++;
    struct selection selection;
    return selection_make(query, selection_options_of(request), &selection) &&
           units_reply(query, &selection, grouping, request_argument(request, 0), row_options_of(request));
}
