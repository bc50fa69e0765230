#include "commands/history/trend.h"

#include "analysis/diff/verdict.h"
#include "analysis/trend.h"
#include "buildtally/format.h"
#include "commands/costs/subject.h"
#include "commands/handlers.h"
#include "commands/history/build_range.h"
#include "commands/history/cause_text.h"
#include "commands/history/compare.h"
#include "commands/listing.h"
#include "commands/revision.h"
#include "store/names.h"

struct trend {
    struct query *query;
    struct database *database;
    const struct subject *subject; /* NULL for the project. */
    struct tally tally;
    struct pair_loader loader;
    struct trend_rows rows;
};

/* Orders the rows as git orders their commits, and returns the commits' parents; none if git cannot tell. */
static struct commit_parents order_by_git(struct trend_rows *rows, struct repository repository,
                                          struct arena *arena)
{
    struct strings commits = {0};
    struct strings sorted = {0};
    struct strings lines = {0};
    struct error ignored; /* The order of the builds then has to serve. */
    for (size_t i = 0; i < rows->count; i++)
        if (rows->items[i].build->commit)
            VECTOR_PUSH(&commits, rows->items[i].build->commit);
    if (commits.count > 1 && git_sort_commits(repository, &commits, &sorted, arena, &ignored) &&
        sorted.count > 1) {
        trend_order_rows(rows, &sorted, arena);
        (void)git_list_parents(repository, &sorted, &lines, arena, &ignored);
    }
    free(commits.items);
    struct commit_parents parents = {arena_alloc(arena, lines.count, sizeof *parents.items),
                                     .count = lines.count};
    for (size_t i = 0; i < lines.count; i++) {
        char *rest = arena_string(arena, lines.items[i]);
        parents.items[i].commit = strsep(&rest, " ");
        parents.items[i].parent = strsep(&rest, " ");
    }
    return parents;
}

static struct trend_rows choose_rows(struct query *query, const struct build_range *range, int64_t limit)
{
    const struct repository repository = revision_repository(query, range->database);
    struct trend_rows rows = trend_choose_rows(&range->builds, limit, query->arena);
    const struct commit_parents parents =
        repository.checkout ? order_by_git(&rows, repository, query->arena) : (struct commit_parents){0};
    trend_find_baselines(&rows, &parents);
    if (rows.count > 2 && rows.items[0].build->commit &&
        (!repository.checkout || (!parents.count && revision_git_problem(query))))
        reply_say(query->reply, BLOCK_NOTE,
                  "with no repository to ask, commits come in the order in which they were first built");
    return rows;
}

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

/* Corrected for load, and only in the units that did other work. */
static int64_t subject_change_us(struct trend *trend, const struct comparison *comparison)
{
    int64_t change_us = 0;
    for (const struct changed_unit *unit = comparison->changed.items; unit < VECTOR_END(&comparison->changed);
         unit++)
        change_us += (int64_t)((double)subject_us(trend, unit->entries[NEW]) / unit->load_factor) -
                     subject_us(trend, unit->entries[OLD]);
    return change_us;
}

/* Only the units that differ between the two states. */
static void read_changes(struct trend *trend, const struct trend_row *old, const struct trend_row *new,
                         struct selection sides[SIDE_COUNT])
{
    const int64_t ids[SIDE_COUNT] = {old->build->id, new->build->id};
    const enum side first = ids[OLD] < ids[NEW] ? OLD : NEW; /* The one that was built first. */
    selection_of_changes(trend->query, trend->database, ids[first], ids[!first], &sides[first],
                         &sides[!first]);
}

static void measure_subject(struct trend *trend, const struct trend_row *newer, struct trend_row *older)
{
    struct selection sides[SIDE_COUNT];
    read_changes(trend, older, newer, sides);
    older->total_us =
        newer->total_us - sum_subject_us(trend, &sides[NEW]) + sum_subject_us(trend, &sides[OLD]);
}

static void compare_with_baseline(struct trend *trend, struct trend_row *row)
{
    const int64_t old_us = row->baseline->total_us;
    struct selection sides[SIDE_COUNT];
    struct arena arena = {0};
    read_changes(trend, row->baseline, row, sides);
    const struct matching matching = compare_match_units(sides, &arena);
    struct comparison comparison = compare_units(&trend->loader, &matching, trend->query->arena);
    const int64_t delta_us = trend->subject ? subject_change_us(trend, &comparison) : comparison.delta_us;
    if (trend->subject ? trend_is_real_change(&comparison, old_us, delta_us)
                       : verdict_of(delta_us, verdict_usual_threshold_us(old_us)) != VERDICT_UNCHANGED) {
        assert(comparison.causes.count);
        row->delta_us = delta_us;
        row->cause = comparison.causes.items[0];
    }
    comparison_release(&comparison);
    arena_release(&arena);
}

static const char *sparkline(const struct trend *trend)
{
    static const char *const levels[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    int64_t low_us = INT64_MAX;
    int64_t high_us = 0;
    for (size_t i = 0; i < trend->rows.count; i++) {
        low_us = min_i64(low_us, trend->rows.items[i].total_us);
        high_us = max_i64(high_us, trend->rows.items[i].total_us);
    }
    /* The scale spans at least a quarter of the value, so that noise stays flat. */
    const int64_t range_us = max_i64(high_us - low_us, high_us / 4) + 1;
    struct buffer line = {0};
    for (size_t i = trend->rows.count; i-- > 0;)
        buffer_add_text(
            &line, levels[(trend->rows.items[i].total_us - low_us) * (int64_t)COUNT_OF(levels) / range_us]);
    return arena_adopt(trend->query->arena, buffer_text(&line));
}

static void add_rows(const struct trend *trend)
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
    if (trend->rows.count)
        reply_say(query->reply, BLOCK_TITLE, "%s  %s  %s to %s", name ? name : "The project",
                  sparkline(trend), format_time(trend->rows.items[trend->rows.count - 1].total_us).text,
                  format_time(trend->rows.items[0].total_us).text);
    struct table *table = reply_table(query->reply, "rows", NULL, columns, COUNT_OF(columns));
    for (size_t i = trend->rows.count; i-- > 0;) {
        const struct trend_row *row = &trend->rows.items[i];
        const struct build *build = row->build;
        table_row(table,
                  (struct cell[]){
                      cell_integer(build->id), cell_text(build->commit), cell_integer(build->is_dirty),
                      cell_integer(build->ended_us),
                      row->baseline ? cell_integer(row->baseline->build->id) : cell_null(),
                      cell_text(ref_describe(query, &(struct ref){query->database, *build})),
                      cell_text(build->branch), cell_integer(row->total_us), cell_integer(row->delta_us != 0),
                      row->delta_us ? cell_integer(row->delta_us) : cell_null(), cell_text(build->subject),
                      cell_text(row->delta_us ? cause_describe(&row->cause, query->arena) : NULL)});
    }
    if (trend->rows.count == 1)
        reply_say(query->reply, BLOCK_NOTE,
                  "only one commit has been built so far; 'buildtally log' lists every build");
}

static bool find_subject(struct trend *trend, const struct trend_options *wanted, struct subject *subject)
{
    struct query *query = trend->query;
    struct trend_row *newest = &trend->rows.items[0];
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
                          .loader = {{range.database, range.database}, .hides_secrets = query->is_shared},
                          .rows = choose_rows(query, &range, wanted->limit ? wanted->limit : DEFAULT_ROWS)};
    struct subject subject;

    const bool ok = !wanted->name || !trend.rows.count || find_subject(&trend, wanted, &subject);
    for (size_t i = 1; trend.subject && i < trend.rows.count; i++)
        measure_subject(&trend, &trend.rows.items[i - 1], &trend.rows.items[i]);
    for (size_t i = 0; ok && i < trend.rows.count; i++)
        if (trend.rows.items[i].baseline)
            compare_with_baseline(&trend, &trend.rows.items[i]);
    if (ok)
        add_rows(&trend);
    tally_release(&trend.tally);
    pair_loader_release(&trend.loader);
    return ok;
}

bool query_trend(struct query *query)
{
    const struct trend_options wanted = {request_argument(query->request, 0),
                                         selection_options_of(query->request),
                                         row_limit(row_options_of(query->request), DEFAULT_ROWS)};
    return trend_reply(query, &wanted);
}
