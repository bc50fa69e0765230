#include "commands/costs/units.h"

#include "base/map.h"
#include "buildtally/file.h"
#include "commands/coverage.h"
#include "commands/handlers.h"
#include "commands/listing.h"

static const char *group_of(struct query *query, const struct selection *selection,
                            const struct state_entry *entry, const char *by)
{
    if (text_same(by, "target"))
        return entry->target ? entry->target : "(no target)";
    const char *path = entry->source
                           ? key_shown(entry->source, selection->database->layout.build_prefix, query->arena)
                           : entry->trace;
    return path_parent(query->arena, path);
}

static int64_t add_known(int64_t sum, int64_t figure)
{
    return figure == FIGURE_UNKNOWN ? sum : max_i64(sum, 0) + figure;
}

static void add_compile(struct unit_row *row, const struct compile *compile)
{
    row->total_us += compile->total_us;
    row->frontend_us += compile->frontend_us;
    row->backend_us += compile->backend_us;
    row->wall_us = add_known(row->wall_us, compile->wall_us);
    row->cpu_us = add_known(row->cpu_us, compile->cpu_us);
    row->peak_bytes = max_i64(row->peak_bytes, compile->peak_bytes);
    row->compiles++;
}

struct unit_rows units_gather(struct query *query, const struct selection *selection, const char *by)
{
    struct unit_rows rows = {0};
    struct map rows_by_name = {0};
    struct ids rows_by_unit = {0};
    VECTOR_RESERVE(&rows, selection->units.count);
    for (const struct state_entry *entry = selection->units.items; entry < VECTOR_END(&selection->units);
         entry++) {
        VECTOR_EXTEND(&rows_by_unit, (size_t)entry->unit + 1);
        uint32_t *position = &rows_by_unit.items[entry->unit];
        if (!*position) {
            const char *name = by ? group_of(query, selection, entry, by) : entry->name;
            const uint32_t next = (uint32_t)rows.count + 1;
            *position = by ? map_intern(&rows_by_name, digest_text(name), next) : next;
            if (*position == next)
                VECTOR_PUSH(&rows, (struct unit_row){entry, name, .wall_us = FIGURE_UNKNOWN,
                                                     .cpu_us = FIGURE_UNKNOWN, .peak_bytes = FIGURE_UNKNOWN});
            rows.items[*position - 1].units++;
        }
        add_compile(&rows.items[*position - 1], &entry->compile);
    }
    map_release(&rows_by_name);
    free(rows_by_unit.items);
    arena_adopt(query->arena, rows.items);
    return rows;
}

/* With all its rows, in no order. `by` and `pattern` may be NULL. */
static struct table *units_table(struct query *query, const struct selection *selection, const char *by,
                                 const char *pattern)
{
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
        {"name", by ? by : "unit", COLUMN_PATH},
    };
    struct table *table = reply_table(query->reply, "rows", NULL, columns, COUNT_OF(columns));
    const struct unit_rows rows = units_gather(query, selection, by);
    VECTOR_RESERVE(&table->cells, rows.count * COUNT_OF(columns));
    for (const struct unit_row *row = rows.items; row < VECTOR_END(&rows); row++)
        if (!pattern || strstr(row->name, pattern))
            table_row(table, (struct cell[]){cell_integer(row->total_us),
                                             cell_percent(row->total_us, selection->total_us),
                                             cell_integer(row->frontend_us), cell_integer(row->backend_us),
                                             cell_known(row->wall_us), cell_known(row->cpu_us),
                                             cell_known(row->peak_bytes), cell_integer(row->compiles),
                                             cell_integer(row->units), cell_text(row->first->target),
                                             cell_text(row->first->trace), cell_text(row->name)});
    return table;
}

void units_top(struct query *query, const struct selection *selection, int64_t limit)
{
    static const struct column columns[] = {
        {"total_us", "", COLUMN_TIME}, {"share_percent", "", COLUMN_SHARE}, {"name", "", COLUMN_PATH}};
    struct table *table = reply_table(query->reply, "top_units", "Slowest units", columns, COUNT_OF(columns));
    const struct unit_rows rows = units_gather(query, selection, NULL);
    for (const struct unit_row *row = rows.items; row < VECTOR_END(&rows); row++)
        table_row(table,
                  (struct cell[]){cell_integer(row->total_us),
                                  cell_percent(row->total_us, selection->total_us + selection->link_us),
                                  cell_text(row->name)});
    listing_apply(query, table, &(struct listing){.sort = "total_us", .limit = limit, .name = "name"});
}

bool query_units(struct query *query)
{
    const char *by = query_option(query, OPTION_BY);
    const char *pattern = request_argument(query->request, 0);
    const char *const summed[] = {"total_us", "frontend_us", "backend_us",        "wall_us",
                                  "cpu_us",   "compiles",    by ? "units" : NULL, NULL};
    struct selection selection;
    if (!selection_make(query, selection_options_of(query->request), &selection))
        return false;
    struct table *table = units_table(query, &selection, by, pattern);
    if (!table_row_count(table) && !coverage_explain_empty(query, &selection) && pattern)
        reply_say(query->reply, BLOCK_NOTE, "no unit has '%s' in its name", pattern);
    return listing_finish(
        query, table,
        (struct listing){"total_us", DEFAULT_ROWS, "name", by ? by : "unit", summed, selection.total_us});
}
