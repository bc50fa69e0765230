#include "store/reports.h"

#include "store/sql.h"

#include <math.h>

struct reports store_reports(struct store *store, int64_t build, struct arena *arena)
{
    struct reports reports = {0};
    struct cursor rows = sql_select(store, SQL_REPORTS, NO_SPAN_KIND, VALUES(as_integer(build)));
    while (cursor_next(&rows)) {
        struct report report = {.id = cursor_integer(&rows)};
        report.path = cursor_required_copy(&rows, arena);
        report.hash = cursor_integer(&rows);
        VECTOR_PUSH(&reports, report);
    }
    arena_adopt(arena, reports.items);
    return reports;
}

static struct value as_figure(double figure)
{
    return isnan(figure) ? as_text(NULL) : as_integer(llround(figure));
}

void store_add_report(struct store *store, struct report *report, const struct timers *timers, int64_t build)
{
    report->id = sql_integer(store, SQL_ADD_REPORT, NO_SPAN_KIND,
                             VALUES(as_text(report->path), as_integer(report->hash), as_integer(build)));
    for (const struct timer *timer = timers->items; timer < VECTOR_END(timers); timer++)
        sql_run(store, SQL_ADD_TIMER, NO_SPAN_KIND,
                VALUES(as_integer(report->id), as_integer(timer->kind), as_text(timer->section),
                       as_text(timer->name), as_figure(timer->figures[TIMER_WALL_US]),
                       as_figure(timer->figures[TIMER_CPU_US]), as_figure(timer->figures[TIMER_NET_BYTES]),
                       as_figure(timer->figures[TIMER_GC_BYTES])));
}

void store_end_report(struct store *store, int64_t report, int64_t build)
{
    sql_run(store, SQL_END_REPORT, NO_SPAN_KIND, VALUES(as_integer(report), as_integer(build)));
}

void store_prune_reports(struct store *store)
{
    sql_run(store, SQL_PRUNE_REPORTS, NO_SPAN_KIND, NO_VALUES);
    sql_run(store, SQL_PRUNE_TIMERS, NO_SPAN_KIND, NO_VALUES);
}

static double read_figure(struct cursor *row)
{
    const bool is_null = sqlite3_column_type(row->statement, row->column) == SQLITE_NULL;
    const int64_t figure = cursor_integer(row);
    return is_null ? NAN : (double)figure;
}

static struct timers read_timers(struct cursor rows, struct arena *arena)
{
    struct timers timers = {0};
    while (cursor_next(&rows)) {
        struct timer timer = {.kind = (enum timer_kind)min_i64(cursor_id(&rows), TIMER_PHASE)};
        timer.section = cursor_required_copy(&rows, arena);
        timer.name = cursor_required_copy(&rows, arena);
        for (size_t i = 0; i < TIMER_FIGURE_COUNT; i++)
            timer.figures[i] = read_figure(&rows);
        VECTOR_PUSH(&timers, timer);
    }
    arena_adopt(arena, timers.items);
    return timers;
}

struct timers store_report_timers(struct store *store, int64_t report, struct arena *arena)
{
    return read_timers(sql_select(store, SQL_REPORT_TIMERS, NO_SPAN_KIND, VALUES(as_integer(report))), arena);
}

struct timers store_reported_passes(struct store *store, int64_t build, struct arena *arena)
{
    return read_timers(sql_select(store, SQL_REPORTED_PASSES, NO_SPAN_KIND, VALUES(as_integer(build))),
                       arena);
}
