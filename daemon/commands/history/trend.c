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

/* A real change, which is 0 within the noise, and the older row's time. Both are on the clock of `diff`. */
struct change {
    int64_t us, base_us;
};

struct trend {
    struct query *query;
    struct database *database;
    const struct subject *subject; /* NULL for the project. */
    struct tally tally;
    struct pair_loader loader;
    struct trend_rows rows;
    struct change change; /* From the oldest row to the newest. */
};

/* The parents on the ways between the rows' commits; none if git cannot tell. */
static struct commit_parents ask_for_parents(const struct trend_rows *rows, struct repository repository,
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
        sorted.count > 1)
        (void)git_list_parents(repository, &sorted, &lines, arena, &ignored);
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
    struct trend_rows rows = trend_choose_rows(&range->builds, query->arena);
    const struct commit_parents parents =
        repository.checkout ? ask_for_parents(&rows, repository, query->arena) : (struct commit_parents){0};
    trend_follow_line(&rows, &parents, limit, query->arena);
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

/* Corrected for load, and only in the units that did other work. `old_us` is wall time, and is taken to hold
 * the same load as those units did. */
static struct change subject_change(struct trend *trend, const struct comparison *comparison, int64_t old_us)
{
    double change_us = 0;
    double before_us = 0;
    double before_wall_us = 0;
    for (const struct changed_unit *unit = comparison->changed.items; unit < VECTOR_END(&comparison->changed);
         unit++) {
        const struct state_entry *old = unit->entries[OLD];
        const double scale = old ? compile_cost_scale(&old->compile) : 1;
        const double wall_us = (double)subject_us(trend, old);
        change_us += ((double)subject_us(trend, unit->entries[NEW]) / unit->load_factor - wall_us) * scale;
        before_us += wall_us * scale;
        before_wall_us += wall_us;
    }
    return (struct change){(int64_t)change_us, before_wall_us > 0
                                                   ? (int64_t)((double)old_us * before_us / before_wall_us)
                                                   : old_us};
}

static bool is_real_change(const struct trend *trend, const struct comparison *comparison,
                           struct change change)
{
    if (comparison->unpriced.count)
        return false;
    return trend->subject
               ? trend_is_real_change(comparison, change.base_us, change.us)
               : verdict_of(change.us, verdict_usual_threshold_us(change.base_us)) != VERDICT_UNCHANGED;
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

/* Also sets `older`'s times from those of `newer`. */
static struct change compare_rows(struct trend *trend, struct trend_row *older, const struct trend_row *newer,
                                  struct cause *largest)
{
    struct selection sides[SIDE_COUNT];
    struct arena arena = {0};
    read_changes(trend, older, newer, sides);
    older->cost_us = newer->cost_us - compare_cost_us(&sides[NEW]) + compare_cost_us(&sides[OLD]);
    if (trend->subject)
        older->total_us =
            newer->total_us - sum_subject_us(trend, &sides[NEW]) + sum_subject_us(trend, &sides[OLD]);
    const struct matching matching = compare_match_units(sides, &arena);
    struct comparison comparison = compare_units(&trend->loader, &matching, trend->query->arena);
    const struct change change = trend->subject ? subject_change(trend, &comparison, older->total_us)
                                                : (struct change){comparison.delta_us, older->cost_us};
    const bool is_real = is_real_change(trend, &comparison, change);
    if (is_real) {
        assert(comparison.causes.count);
        *largest = comparison.causes.items[0];
    }
    comparison_release(&comparison);
    arena_release(&arena);
    return is_real ? change : (struct change){0, change.base_us};
}

static void compare_all_rows(struct trend *trend)
{
    struct trend_row *rows = trend->rows.items;
    const size_t count = trend->rows.count;
    for (size_t i = 0; i + 1 < count; i++) {
        trend->change = compare_rows(trend, &rows[i + 1], &rows[i], &rows[i].cause);
        rows[i].delta_us = trend->change.us;
    }
    /* The two ends are compared directly, which also finds what crept in by steps too small to count. */
    struct cause ignored;
    if (count > 2)
        trend->change = compare_rows(trend, &rows[count - 1], rows, &ignored);
    else if (count == 1)
        trend->change.base_us = trend->subject ? rows[0].total_us : rows[0].cost_us;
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

static void add_heading(const struct trend *trend)
{
    struct query *query = trend->query;
    const char *name = trend->subject ? trend->subject->row.name : NULL;
    reply_fact(query->reply, "name", cell_text(name));
    reply_fact(query->reply, "sparkline", cell_text(sparkline(trend)));
    if (!trend->rows.count)
        return;
    const struct trend_row *oldest = &trend->rows.items[trend->rows.count - 1];
    const int64_t old_us = trend->change.base_us;
    const int64_t size_us = llabs(trend->change.us);
    const char *direction = trend->change.us > 0 ? "slower" : "faster";
    const char *change = !size_us ? "no real change"
                         : !old_us
                             ? arena_format(query->arena, "%s by %s", direction, format_time(size_us).text)
                             : arena_format(query->arena, "%s by %.1f%% (%s)", direction,
                                            percent_of(size_us, old_us), format_time(size_us).text);
    reply_fact(query->reply, "delta_us", cell_integer(trend->change.us));
    reply_fact(query->reply, "delta_percent", cell_percent(trend->change.us, old_us));
    reply_say(query->reply, BLOCK_TITLE, "%s  %s  %s since %s", name ? name : "The project", sparkline(trend),
              change, ref_describe(query, &(struct ref){trend->database, *oldest->build}));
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
    struct table *table = reply_table(query->reply, "rows", NULL, columns, COUNT_OF(columns));
    for (size_t i = trend->rows.count; i-- > 0;) {
        const struct trend_row *row = &trend->rows.items[i];
        const struct build *build = row->build;
        table_row(table,
                  (struct cell[]){
                      cell_integer(build->id), cell_text(build->commit), cell_integer(build->is_dirty),
                      cell_integer(build->ended_us),
                      i + 1 < trend->rows.count ? cell_integer(row[1].build->id) : cell_null(),
                      cell_text(ref_describe(query, &(struct ref){query->database, *build})),
                      cell_text(build->branch), cell_integer(row->total_us), cell_integer(row->delta_us != 0),
                      row->delta_us ? cell_integer(row->delta_us) : cell_null(), cell_text(build->subject),
                      cell_text(row->delta_us ? cause_describe(&row->cause, query->arena) : NULL)});
    }
    if (trend->rows.count == 1)
        reply_say(
            query->reply, BLOCK_NOTE,
            "only one commit of this line of history has been built; 'buildtally log' lists every build");
}

/* Sets the times of the newest row, and the subject if one is named. */
static bool measure_newest(struct trend *trend, const struct trend_options *wanted, struct subject *subject)
{
    struct query *query = trend->query;
    struct trend_row *newest = &trend->rows.items[0];
    struct selection state =
        selection_of_state(query, &(struct ref){trend->database, *newest->build},
                           wanted->name ? wanted->selection.filter : (struct unit_filter){0});
    newest->cost_us = compare_cost_us(&state);
    if (!wanted->name)
        return true;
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

    const bool ok = !trend.rows.count || measure_newest(&trend, wanted, &subject);
    if (ok && trend.rows.count)
        compare_all_rows(&trend);
    if (ok) {
        add_heading(&trend);
        add_rows(&trend);
    }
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
