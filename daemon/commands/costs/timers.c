#include "commands/costs/timers.h"

#include "base/map.h"
#include "commands/costs/ranking_table.h"
#include "commands/name_pattern.h"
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
    if (selection->source != ENTRIES_OF_STATE || unit_filter_is_set(selection->filter))
        return (struct timers){0};
    return store_reported_passes(selection->database->store, selection->when, query->arena);
}

void timers_explain_analyses(struct query *query)
{
    reply_say(query->reply, BLOCK_NOTE,
              "an analysis overlaps the passes that ask for it, so its time is also in theirs");
}

/* A pass that the traces have, or the reports, or both. */
struct joined_pass {
    const char *name;
    enum timer_kind kind;
    const struct rank_row *traced;
    const struct timer *reported;
};

struct joined_passes {
    struct joined_pass *items;
    size_t count, capacity;
};

static struct joined_passes join_passes(const struct ranking *traced, const struct timers *timers,
                                        const char *pattern, struct arena *arena)
{
    struct joined_passes passes = {0};
    struct map numbers = {0};
    const struct name_pattern wanted = name_pattern_of_code(pattern ? pattern : "", arena);
    for (const struct rank_row *row = traced->rows.items; row < VECTOR_END(&traced->rows); row++) {
        VECTOR_PUSH(&passes, (struct joined_pass){row->name, TIMER_PASS, row, NULL});
        map_put(&numbers, digest_text(row->name), (uint32_t)passes.count);
    }
    for (const struct timer *timer = timers->items; timer < VECTOR_END(timers); timer++) {
        if (event_is_container(timer->name) || !name_pattern_fit(&wanted, timer->name))
            continue;
        const uint32_t number = map_intern(&numbers, digest_text(timer->name), (uint32_t)passes.count + 1);
        VECTOR_EXTEND(&passes, number);
        struct joined_pass *pass = &passes.items[number - 1];
        *pass = (struct joined_pass){timer->name, timer->kind, pass->traced, timer};
    }
    for (struct joined_pass *pass = passes.items; pass < VECTOR_END(&passes); pass++)
        pass->kind = event_is_analysis(pass->name) ? TIMER_ANALYSIS : pass->kind;
    map_release(&numbers);
    arena_adopt(arena, passes.items);
    return passes;
}

/* The columns of a plain ranking, with the reports' figures before the kind and the name. */
static struct table *passes_table(struct query *query, const struct joined_passes *passes, int64_t whole_us)
{
    enum { KIND = (int)RANK_EXTRA + (int)TIMER_FIGURE_COUNT, NAME, WIDTH };
    const struct column *plain = ranking_columns(SPAN_PASS);
    struct column columns[WIDTH] = {[RANK_EXTRA] = TIMER_COLUMNS, plain[RANK_EXTRA], plain[RANK_NAME]};
    memcpy(columns, plain, RANK_EXTRA * sizeof *plain);
    struct table *table = reply_table(query->reply, "rows", NULL, columns, COUNT_OF(columns));
    for (const struct joined_pass *pass = passes->items; pass < VECTOR_END(passes); pass++) {
        struct cell cells[COUNT_OF(columns)] = {
            [KIND] = cell_text(kind_names[pass->kind]), [NAME] = cell_text(pass->name)};
        if (pass->traced)
            ranking_fill_cells(cells, pass->traced, whole_us);
        cells[RANK_NAME] = cell_null();
        if (pass->reported)
            fill_figures(cells + RANK_EXTRA, pass->reported);
        table_row(table, cells);
    }
    return table;
}

bool timers_rank_passes(struct query *query, struct selection *selection, const struct timers *timers,
                        const char *pattern, struct row_options rows)
{
    static const char *const summed[] = {"total_us", SUMMED_TIMER_KEYS, NULL};
    const struct rank_spec spec = {SPAN_PASS, GROUP_NONE, .limit = ALL_ROWS, .pattern = pattern};
    const struct ranking traced = ranking_make(query, selection, &spec);
    const int64_t whole_us = ranking_whole_us(query, selection, SPAN_PASS);
    const struct joined_passes passes = join_passes(&traced, timers, pattern, query->arena);
    struct table *table = passes_table(query, &passes, whole_us);
    struct listing listing = {
        traced.rows.count ? "total_us" : "reported_us", DEFAULT_ROWS, "name", "pass", summed, whole_us};
    if (!listing_take_options(query, table, rows, &listing))
        return false;
    const struct ids shown = listing_apply(query, table, &listing);
    if (traced.rows.count && !pattern) {
        table->cells.items[table->cells.count - 1] = cell_text("total of the passes");
        ranking_add_footers(query, table, &spec, &traced, whole_us);
    }
    if (!passes.count && pattern)
        reply_say(query->reply, BLOCK_NOTE, "no pass has '%s' in its name", pattern);
    explain_memory(query, timers);
    bool has_analysis = false;
    for (size_t i = 0; i < shown.count && passes.count; i++)
        has_analysis |= passes.items[shown.items[i]].kind == TIMER_ANALYSIS;
    if (has_analysis)
        timers_explain_analyses(query);
    return true;
}

bool timers_list(struct query *query, const struct timers *timers, struct row_options rows)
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
    return listing_finish(query, table, rows,
                          (struct listing){.sort = "reported_us", .limit = DEFAULT_ROWS, .name = "name"});
}
