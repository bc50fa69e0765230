#include "commands/costs/timers.h"

#include "base/map.h"
#include "commands/costs/ranking.h"
#include "commands/listing.h"
#include "model/events.h"
#include "store/reports.h"

#include <math.h>

static const char *const kind_names[TIMER_KIND_COUNT] = {"pass", "analysis", "phase"};

#define TIMER_COLUMNS                                                                                        \
    {"reported_us", "reported", COLUMN_TIME}, {"reported_cpu_us", NULL, COLUMN_TIME},                        \
        {"net_allocated_bytes", "net allocated", COLUMN_BYTES},                                              \
    {                                                                                                        \
        "gc_allocated_bytes", "GC allocated", COLUMN_BYTES                                                   \
    }
#define SUMMED_TIMER_KEYS "reported_us", "reported_cpu_us", "net_allocated_bytes", "gc_allocated_bytes"

static void fill_figures(struct cell cells[TIMER_FIGURE_COUNT], const struct timer *timer)
{
    for (size_t i = 0; i < TIMER_FIGURE_COUNT; i++)
        cells[i] = isnan(timer->figures[i]) ? cell_null() : cell_integer(llround(timer->figures[i]));
}

static void explain_memory(struct query *query, const struct timers *timers)
{
    bool has_memory = false;
    for (size_t i = 0; i < timers->count; i++)
        has_memory |= !isnan(timers->items[i].figures[TIMER_NET_BYTES]);
    if (has_memory)
        reply_say(
            query->reply, BLOCK_NOTE,
            "'net allocated' is the change in allocated bytes over a pass: no peak, and negative when the "
            "pass frees more than it takes");
}

struct timers timers_of_selection(struct query *query, const struct selection *selection)
{
    if (selection->source != ENTRIES_OF_STATE || query_is_narrowed(query))
        return (struct timers){0};
    return store_reported_passes(selection->database->store, selection->when, query->arena);
}

/* The columns of a plain ranking, with a report's figures before the last two, the kind and the name. */
enum { LAST_COLUMNS = 2 };

static void widen(struct table *table, struct arena *arena)
{
    static const struct column added[TIMER_FIGURE_COUNT] = {TIMER_COLUMNS};
    const size_t old_count = table->column_count;
    const size_t first = old_count - LAST_COLUMNS;
    const size_t count = old_count + TIMER_FIGURE_COUNT;
    const size_t rows = table->cells.count / old_count;
    struct column *columns = arena_alloc(arena, count, sizeof *columns);
    struct cell *cells = memory_zeroed(rows * count + 1, sizeof *cells);
    memcpy(columns + first, added, sizeof added);
    for (size_t from = 0; from < old_count; from++) {
        const size_t to = from < first ? from : from + TIMER_FIGURE_COUNT;
        columns[to] = table->columns[from];
        for (size_t row = 0; row < rows; row++)
            cells[row * count + to] = table->cells.items[row * old_count + from];
    }
    free(table->cells.items);
    table->cells.items = cells;
    table->cells.count = table->cells.capacity = rows * count;
    table->columns = columns;
    table->column_count = count;
}

/* The table must have no footers. */
static void join_timers(struct table *table, const struct timers *timers, const char *pattern)
{
    struct map rows = {0};
    const size_t count = table->column_count;
    for (uint32_t row = 0; row < table_row_count(table); row++)
        map_put(&rows, digest_text(table_cell(table, row, "name").text), row + 1);
    for (const struct timer *timer = timers->items; timer < VECTOR_END(timers); timer++) {
        if (event_is_container(timer->name) || (pattern && !strstr(timer->name, pattern)))
            continue;
        const size_t row_end = count * map_intern(&rows, digest_text(timer->name), (uint32_t)rows.count + 1);
        VECTOR_EXTEND(&table->cells, row_end);
        struct cell *last = table->cells.items + row_end - LAST_COLUMNS;
        fill_figures(last - TIMER_FIGURE_COUNT, timer);
        last[0] = cell_text(kind_names[event_is_analysis(timer->name) ? TIMER_ANALYSIS : timer->kind]);
        last[1] = cell_text(timer->name);
    }
    map_release(&rows);
}

bool timers_rank_passes(struct query *query, struct selection *selection, const struct timers *timers)
{
    static const char *const summed[] = {"total_us", SUMMED_TIMER_KEYS, NULL};
    const struct rank_spec spec = {.span_kind = SPAN_PASS,
                                   .grouping = GROUP_NONE,
                                   .limit = INT32_MAX,
                                   .pattern = request_argument(query->request, 0)};
    selection_load(query, selection);
    struct table *table = ranking_table(query, selection, &spec, "rows", NULL);
    const bool has_traced = table_row_count(table) > 0;
    widen(table, query->arena);
    /* The traces' own footers, of the time between passes and of the whole back end, go back on at the end.
     */
    const size_t footer_cells = table->footer_count * table->column_count;
    table->cells.count -= footer_cells;
    table->footer_count = 0;
    const struct cell *footers =
        memcpy(arena_alloc(query->arena, footer_cells + 1, sizeof *footers),
               table->cells.items + table->cells.count, footer_cells * sizeof *footers);
    join_timers(table, timers, spec.pattern);
    if (!listing_finish(query, table,
                        (struct listing){has_traced ? "total_us" : "reported_us", DEFAULT_ROWS, "name",
                                         "pass", summed, selection->backend_us + selection->link_backend_us}))
        return false;
    if (footer_cells && !spec.pattern)
        table->cells.items[table->cells.count - 1] = cell_text("total of the passes");
    for (size_t i = 0; i < footer_cells && !spec.pattern; i += table->column_count)
        table_footer(table, footers + i);
    if (!table_row_count(table) && spec.pattern)
        reply_say(query->reply, BLOCK_NOTE, "no pass has '%s' in its name", spec.pattern);
    explain_memory(query, timers);
    return true;
}

bool timers_list(struct query *query, const struct timers *timers)
{
    static const struct column columns[] = {TIMER_COLUMNS,
                                            {"kind", "kind", COLUMN_TEXT},
                                            {"section", NULL, COLUMN_TEXT},
                                            {"name", "timer", COLUMN_NAME}};
    struct table *table = reply_table(query->reply, "rows", NULL, columns, COUNT_OF(columns));
    for (const struct timer *timer = timers->items; timer < VECTOR_END(timers); timer++) {
        struct cell cells[COUNT_OF(columns)] = {[TIMER_FIGURE_COUNT] = cell_text(kind_names[timer->kind]),
                                                cell_text(*timer->section ? timer->section : NULL),
                                                cell_text(timer->name)};
        fill_figures(cells, timer);
        table_row(table, cells);
    }
    explain_memory(query, timers);
    /* Phases overlap passes, so there is no total. */
    return listing_finish(query, table,
                          (struct listing){.sort = "reported_us", .limit = DEFAULT_ROWS, .name = "name"});
}
