#include "commands/history/trend.h"

#include "buildtally/format.h"
#include "commands/costs/subject.h"
#include "commands/handlers.h"
#include "commands/history/build_range.h"
#include "commands/history/points.h"
#include "commands/history/verdict.h"
#include "commands/listing.h"
#include "store/names.h"

/* One header, template or unit is noisier than a whole project. */
enum { SUBJECT_THRESHOLD_PERCENT = 20, SUBJECT_THRESHOLD_US = 10000 };

struct trend {
    struct query *query;
    struct database *database;
    const struct subject *subject; /* NULL for the project. */
    struct tally tally;
    struct comparison comparison;
    struct points points;
};

static int64_t subject_us(struct trend *trend, const struct state_entry *entry)
{
    const struct subject *subject = trend->subject;
    /* A unit that has since been removed, or moved to another target, is known by its source. */
    if (entry && text_same(entry->source, subject->row.name))
        return entry->compile.total_us;
    if (!entry || subject->unit)
        return entry && entry->unit == subject->unit->unit ? entry->compile.total_us : 0;
    tally_reset(&trend->tally);
    store_fold(trend->database->store, &trend->tally, &entry->compile, 1);
    return tally_row(&trend->tally, subject->row.key).total_us;
}

static int64_t sum_subject_us(struct trend *trend, const struct selection *selection)
{
    int64_t sum_us = 0;
    for (size_t i = 0; i < selection->units.count; i++)
        sum_us += subject_us(trend, &selection->units.items[i]);
    return sum_us;
}

static int64_t real_subject_change_us(struct trend *trend, int64_t old_us)
{
    int64_t change_us = 0;
    for (size_t i = 0; i < trend->comparison.changed.count; i++) {
        const struct changed_unit *unit = &trend->comparison.changed.items[i];
        change_us += (int64_t)((double)subject_us(trend, unit->entries[NEW]) / unit->scale) -
                     subject_us(trend, unit->entries[OLD]);
    }
    const int64_t threshold_us = max_i64(old_us * SUBJECT_THRESHOLD_PERCENT / 100, SUBJECT_THRESHOLD_US);
    /* Even in a unit that did other work, it may only have been unlucky, unless that work cost something. */
    const bool is_explained = trend->comparison.causes.count &&
                              4 * llabs(trend->comparison.causes.items[0].delta_us) > llabs(change_us);
    return llabs(change_us) > threshold_us && is_explained ? change_us : 0;
}

/* Only the units that differ between the two states. */
static void read_changes(struct trend *trend, const struct point *old, const struct point *new,
                         struct selection sides[SIDE_COUNT])
{
    const int64_t ids[SIDE_COUNT] = {old->build->id, new->build->id};
    const enum side first = ids[OLD] < ids[NEW] ? OLD : NEW; /* The one that was built first. */
    selection_of_changes(trend->query, trend->database, ids[first], ids[!first], &sides[first],
                         &sides[!first]);
}

static void measure_subject(struct trend *trend, const struct point *newer, struct point *older)
{
    struct selection sides[SIDE_COUNT];
    read_changes(trend, older, newer, sides);
    older->total_us =
        newer->total_us - sum_subject_us(trend, &sides[NEW]) + sum_subject_us(trend, &sides[OLD]);
}

static void judge(struct trend *trend, struct point *point)
{
    const int64_t old_us = point->baseline->total_us;
    struct selection sides[SIDE_COUNT];
    read_changes(trend, point->baseline, point, sides);
    compare(&trend->comparison, &sides[OLD], &sides[NEW]);
    if (trend->subject)
        point->delta_us = real_subject_change_us(trend, old_us);
    else if (verdict_of(trend->comparison.delta_us, verdict_usual_threshold_us(old_us)) != VERDICT_UNCHANGED)
        point->delta_us = trend->comparison.delta_us;
    if (point->delta_us)
        point->cause = verdict_describe(&trend->comparison.causes.items[0], trend->query->arena);
}

static const char *sparkline(const struct trend *trend)
{
    static const char *const levels[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    int64_t low_us = INT64_MAX;
    int64_t high_us = 0;
    for (size_t i = 0; i < trend->points.count; i++) {
        low_us = min_i64(low_us, trend->points.items[i].total_us);
        high_us = max_i64(high_us, trend->points.items[i].total_us);
    }
    /* The scale spans at least a quarter of the value, so that noise stays flat. */
    const int64_t range_us = max_i64(high_us - low_us, high_us / 4) + 1;
    struct buffer line = {0};
    for (size_t i = trend->points.count; i-- > 0;)
        buffer_add_text(
            &line, levels[(trend->points.items[i].total_us - low_us) * (int64_t)COUNT_OF(levels) / range_us]);
    return arena_adopt(trend->query->arena, buffer_text(&line));
}

static void add_points(const struct trend *trend)
{
    static const struct column columns[] = {
        {"build", NULL, COLUMN_NUMBER},     {"commit", NULL, COLUMN_TEXT},
        {"dirty", NULL, COLUMN_FLAG},       {"ended_us", NULL, COLUMN_DATE},
        {"baseline", NULL, COLUMN_NUMBER},  {NULL, "build", COLUMN_TEXT},
        {"branch", "branch", COLUMN_TEXT},  {"total_us", "raw time", COLUMN_TIME},
        {"changed", NULL, COLUMN_FLAG},     {"delta_us", "real change", COLUMN_TIME_CHANGE},
        {"subject", "commit", COLUMN_TEXT}, {"cause", "cause", COLUMN_TEXT}};
    struct query *query = trend->query;
    const char *name = trend->subject ? trend->subject->row.name : NULL;
    reply_fact(query->reply, "name", cell_text(name));
    reply_fact(query->reply, "sparkline", cell_text(sparkline(trend)));
    if (trend->points.count)
        reply_say(query->reply, BLOCK_TITLE, "%s  %s  %s to %s", name ? name : "The project",
                  sparkline(trend), format_time(trend->points.items[trend->points.count - 1].total_us).text,
                  format_time(trend->points.items[0].total_us).text);
    struct table *table = reply_table(query->reply, "rows", NULL, columns, COUNT_OF(columns));
    for (size_t i = trend->points.count; i-- > 0;) {
        const struct point *point = &trend->points.items[i];
        const struct build *build = point->build;
        table_row(table,
                  (struct cell[]){cell_integer(build->id), cell_text(build->commit),
                                  cell_integer(build->is_dirty), cell_integer(build->ended_us),
                                  point->baseline ? cell_integer(point->baseline->build->id) : cell_null(),
                                  cell_text(ref_describe(query, &(struct ref){query->database, *build})),
                                  cell_text(build->branch), cell_integer(point->total_us),
                                  cell_integer(point->delta_us != 0),
                                  point->delta_us ? cell_integer(point->delta_us) : cell_null(),
                                  cell_text(build->subject), cell_text(point->cause)});
    }
    if (trend->points.count == 1)
        reply_say(query->reply, BLOCK_NOTE,
                  "only one commit has been built so far; 'buildtally log' lists every build");
}

static bool find_subject(struct trend *trend, const struct trend_options *wanted, struct subject *subject)
{
    struct query *query = trend->query;
    struct point *newest = &trend->points.items[0];
    struct selection state =
        selection_of_state(query, &(struct ref){trend->database, *newest->build}, wanted->selection.filter);
    state.is_current =
        newest->build->id == store_latest_build(trend->database->store, BUILD_NOW, query->arena).id;
    if (!subject_find(query, &state, wanted->name, subject))
        return false;
    trend->subject = subject;
    newest->total_us = subject->unit ? subject->unit->compile.total_us : subject->row.figures.total_us;
    trend->tally = (struct tally){.span_kind = subject->span_kind,
                                  .last_key = store_last_name(trend->database->store, subject->span_kind)};
    if (!subject->unit && subject->grouping != GROUP_NONE)
        trend->tally.groups =
            database_groups(trend->database, subject->span_kind, subject->grouping, query->arena);
    return true;
}

bool trend_reply(struct query *query, const struct trend_options *wanted)
{
    struct build_range range;
    if (!build_range_find(query, wanted->selection, &range))
        return false;
    struct trend trend = {.query = query,
                          .database = range.database,
                          .comparison.query = query,
                          .points =
                              points_choose(query, &range, wanted->limit ? wanted->limit : DEFAULT_ROWS)};
    struct subject subject;

    const bool ok = !wanted->name || !trend.points.count || find_subject(&trend, wanted, &subject);
    for (size_t i = 1; trend.subject && i < trend.points.count; i++)
        measure_subject(&trend, &trend.points.items[i - 1], &trend.points.items[i]);
    for (size_t i = 0; ok && i < trend.points.count; i++)
        if (trend.points.items[i].baseline)
            judge(&trend, &trend.points.items[i]);
    if (ok)
        add_points(&trend);
    tally_release(&trend.tally);
    comparison_release(&trend.comparison);
    return ok;
}

bool query_trend(struct query *query)
{
    const struct trend_options wanted = {request_argument(query->request, 0),
                                         selection_options_of(query->request),
                                         query_limit(query, DEFAULT_ROWS)};
    return trend_reply(query, &wanted);
}
