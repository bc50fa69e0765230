#include "commands/history/diff.h"

#include "analysis/diff/verdict.h"
#include "buildtally/format.h"
#include "commands/findings.h"
#include "commands/handlers.h"
#include "commands/history/cause_text.h"
#include "commands/history/memory.h"
#include "commands/listing.h"

struct diff {
    struct query *query;
    const struct diff_options *wanted;
    struct ref refs[SIDE_COUNT];
    struct selection states[SIDE_COUNT];
    struct matching matching;
    struct comparison comparison;
    int64_t base_us; /* The old state's time, on the clock of the comparison. */
    int64_t threshold_us;
    enum verdict verdict;
};

/* The present state. Unless `may_be_empty`, in an emptied directory it is the last one that had units. */
static struct ref present(struct query *query, bool may_be_empty)
{
    const struct ref latest = {query->database,
                               store_latest_build(query->database->store, BUILD_NOW, query->arena)};
    return may_be_empty && latest.build.id ? latest : ref_latest(query, query->database, BUILD_NOW);
}

static bool lacks_new_unit(struct query *query, const struct build *old, const struct build *new)
{
    struct store *store = query->database->store;
    const struct state_entries by_old =
        store_changed_entries(store, old->id - 1, old->id, false, query->arena);
    bool has_unbuilt = false;
    for (size_t i = 0; i < by_old.count; i++)
        has_unbuilt |= by_old.items[i].status == UNIT_UNBUILT;
    if (!has_unbuilt)
        return false;
    const struct state_entries since = store_changed_entries(store, old->id, new->id, false, query->arena);
    return baseline_lacks_unit(&by_old, &since);
}

/* As after a build that compiled nothing. */
static bool has_same_compiles(struct query *query, const struct build *old, const struct build *new)
{
    if (old->total_us != new->total_us || old->gaps + old->outdated != new->gaps + new->outdated)
        return false;
    struct store *store = query->database->store;
    const struct state_entries before = store_changed_entries(store, old->id, new->id, true, query->arena);
    const struct state_entries after = store_changed_entries(store, old->id, new->id, false, query->arena);
    return baseline_is_same(&before, &after);
}

static struct ref build_before(struct query *query, const struct build *new)
{
    const struct ref previous = ref_latest(query, query->database, new->id - 1);
    struct ref ref = previous;
    while (ref.build.id &&
           (baseline_is_broken(&ref.build, new) || has_same_compiles(query, &ref.build, new) ||
            lacks_new_unit(query, &ref.build, new)))
        ref = ref_latest(query, query->database, ref.build.id - 1);
    return ref.build.id ? ref : previous;
}

static bool find_refs(struct query *query, const struct diff_options *wanted, struct ref refs[SIDE_COUNT])
{
    const char *const texts[SIDE_COUNT] = {wanted->old, wanted->new};
    refs[NEW] = present(query, wanted->is_check);
    for (enum side side = OLD; side < SIDE_COUNT; side++)
        if (texts[side] && !ref_resolve(query, texts[side], &refs[side]))
            return false;
    if (!refs[NEW].build.id)
        return error_set(query->err, ERROR_MISSING, "no traces found under '%s'",
                         query->database->layout.roots.build) ||
               error_hint(query->err, "'buildtally status' says why");
    if (!texts[NEW] && refs[NEW].build.id != present(query, true).build.id)
        reply_say(query->reply, BLOCK_NOTE,
                  "nothing is built there now, so this ends at the last state that had units");
    if (!texts[OLD])
        refs[OLD] = build_before(query, &refs[NEW].build);
    if (refs[OLD].build.id)
        return true;
    error_set(query->err, ERROR_MISSING, "there is only one build, so nothing to compare it with");
    return error_hint(query->err,
                      "build again after an edit, or name a baseline that 'buildtally export db' wrote");
}

static void add_heading(const struct diff *diff)
{
    static const char *const verdict_names[] = {"unchanged", "regressed", "improved", "unknown"};
    struct query *query = diff->query;
    struct reply *reply = query->reply;
    const int64_t old_us = diff->base_us;
    const int64_t delta_us = diff->comparison.delta_us;
    const int64_t unpriced = (int64_t)diff->comparison.unpriced.count;
    const char *between = arena_format(query->arena, "from %s to %s", ref_describe(query, &diff->refs[OLD]),
                                       ref_describe(query, &diff->refs[NEW]));
    reply_fact(reply, "verdict", cell_text(verdict_names[diff->verdict]));
    reply_fact(reply, "delta_percent", cell_percent(delta_us, old_us));
    reply_fact(reply, "delta_us", cell_integer(delta_us));
    reply_fact(reply, "base_us", cell_integer(old_us));
    reply_fact(reply, "threshold_us", cell_integer(diff->threshold_us));
    reply_fact(reply, "old_build", cell_integer(diff->refs[OLD].build.id));
    reply_fact(reply, "new_build", cell_integer(diff->refs[NEW].build.id));
    reply_fact(reply, "raw_old_us", cell_integer(diff->states[OLD].total_us));
    reply_fact(reply, "raw_new_us", cell_integer(diff->states[NEW].total_us));
    reply_fact(reply, "evidence",
               cell_text(diff->comparison.without_dependencies ? "counts" : "dependencies"));
    reply_fact(reply, "unpriced_units", cell_integer(unpriced));
    if (diff->verdict == VERDICT_UNKNOWN)
        reply_say(reply, BLOCK_TITLE, "Not known %s: without CPU time, the change in %s has no price",
                  between, format_plural(unpriced, "unit").text);
    else if (diff->verdict == VERDICT_UNCHANGED && llabs(delta_us) > verdict_usual_threshold_us(old_us))
        reply_say(reply, BLOCK_TITLE, "Within the limit of %s %s: %s", format_time(diff->threshold_us).text,
                  between, format_time_change(delta_us).text);
    else if (diff->verdict == VERDICT_UNCHANGED)
        reply_say(reply, BLOCK_TITLE, "Unchanged %s: nothing that differs adds up to more than %s", between,
                  format_time(diff->threshold_us).text);
    else
        reply_say(reply, BLOCK_TITLE, "%s by %.1f%% (%s) %s",
                  diff->verdict == VERDICT_REGRESSED ? "Slower" : "Faster",
                  percent_of(llabs(delta_us), old_us), format_time(llabs(delta_us)).text, between);
}

static void add_finding(const struct diff *diff, const struct cause *cause)
{
    struct query *query = diff->query;
    const bool is_blamed = diff->verdict == VERDICT_REGRESSED && cause->delta_us > 0;
    const enum finding_level blame = diff->wanted->is_check ? FINDING_ERROR : FINDING_WARNING;
    /* A line that was removed has no place in the new file. */
    findings_add(query, (struct finding){cause_kind_names[cause->kind], is_blamed ? blame : FINDING_NOTE,
                                         cause->file, cause->kind == CAUSE_INCLUDE_REMOVED ? 0 : cause->line,
                                         arena_format(query->arena, "%s: %s (%+.1f%%) in %s",
                                                      cause_describe(cause, query->arena),
                                                      format_time_change(cause->delta_us).text,
                                                      percent_of(cause->delta_us, diff->base_us),
                                                      format_plural(cause->units, "unit").text)});
}

/* What came or went is a fact, however small. Without a trace an include's price is too rough to hide it. */
static bool is_always_shown(const struct comparison *comparison, const struct cause *cause)
{
    if (cause->kind == CAUSE_INCLUDE_ADDED || cause->kind == CAUSE_INCLUDE_REMOVED)
        return comparison->untraced > 0;
    return cause_is_of_target(cause) || cause->kind == CAUSE_COMPILER || cause->kind == CAUSE_FLAGS;
}

static void add_causes(const struct diff *diff)
{
    static const struct column columns[] = {{"delta_percent", "change", COLUMN_PERCENT_CHANGE},
                                            {"delta_us", "time", COLUMN_TIME_CHANGE},
                                            {"units", "units", COLUMN_COUNT},
                                            {"cause", NULL, COLUMN_TEXT},
                                            {"name", NULL, COLUMN_NAME},
                                            {"via", NULL, COLUMN_PATH},
                                            {"file", NULL, COLUMN_PATH},
                                            {"line", NULL, COLUMN_NUMBER},
                                            {"text", "cause", COLUMN_TEXT}};
    struct query *query = diff->query;
    const struct comparison *comparison = &diff->comparison;
    struct table *table = reply_table(query->reply, "rows", NULL, columns, COUNT_OF(columns));
    const int64_t old_us = diff->base_us;
    /* What noise can leave behind is not worth a row, least of all under "unchanged". */
    const int64_t least_us = min_i64(diff->threshold_us, verdict_usual_threshold_us(old_us)) /
                             (diff->verdict == VERDICT_UNCHANGED ? 1 : 4);
    const int64_t limit = diff->wanted->limit ? diff->wanted->limit : DEFAULT_ROWS;
    int64_t rest_us = comparison->delta_us;
    for (size_t i = 0; i < comparison->causes.count && (int64_t)i < limit; i++) {
        const struct cause *cause = &comparison->causes.items[i];
        if (llabs(cause->delta_us) <= least_us && !is_always_shown(comparison, cause) &&
            (i > 0 || diff->verdict == VERDICT_UNCHANGED))
            continue;
        rest_us -= cause->delta_us;
        add_finding(diff, cause);
        table_row(table, (struct cell[]){cell_percent(cause->delta_us, old_us), cell_integer(cause->delta_us),
                                         cell_integer(cause->units), cell_text(cause_kind_names[cause->kind]),
                                         cell_text(cause_name(cause)),
                                         cell_text(cause_via(cause, query->arena)), cell_text(cause->file),
                                         cause->line ? cell_integer(cause->line) : cell_null(),
                                         cell_text(cause_describe(cause, query->arena))});
    }
    reply_fact(query->reply, "rest_us", cell_integer(rest_us));
    /* Less would read as 0.0%. */
    if (table_row_count(table) && percent_of(llabs(rest_us), old_us) >= 0.05)
        table_footer(table, (struct cell[COUNT_OF(columns)]){
                                cell_percent(rest_us, old_us), cell_integer(rest_us),
                                [COUNT_OF(columns) - 1] = cell_text("(smaller changes)")});
}

static void add_raw_times(const struct diff *diff)
{
    const struct comparison *comparison = &diff->comparison;
    const int64_t old_us = diff->states[OLD].total_us;
    const int64_t new_us = diff->states[NEW].total_us;
    reply_say(diff->query->reply, BLOCK_TEXT,
              "Raw times, which include the machine's load: %s, then %s (%+.1f%%). %s recompiled; other work "
              "in %s.",
              format_time(old_us).text, format_time(new_us).text, percent_of(new_us - old_us, old_us),
              format_plural(comparison->recompiled, "unit").text,
              format_count(comparison->with_other_work).text);
    if (comparison->without_dependencies)
        reply_say(diff->query->reply, BLOCK_TEXT,
                  "The evidence is weaker: %s had no dependency information, so only the counts of events "
                  "show what changed. "
                  "Build with ninja, or compile with -MD.",
                  format_plural(comparison->without_dependencies, "unit").text);
    if (comparison->untraced)
        reply_say(diff->query->reply, BLOCK_TEXT,
                  "%s had no trace on one side or both, so edits there are priced by their lines of code, "
                  "and by CPU time "
                  "where that is known.",
                  format_plural(comparison->untraced, "unit").text);
    reply_fact(diff->query->reply, "unknown_load_units", cell_integer(comparison->with_unknown_load));
    if (comparison->with_unknown_load)
        reply_say(diff->query->reply, BLOCK_TEXT,
                  "The load could not be measured for %s, so a change there may be missed or misjudged. "
                  "Build both sides under "
                  "`buildtally run`, which records CPU time.",
                  format_plural(comparison->with_unknown_load, "unit").text);
    if (comparison->renamed_count)
        reply_say(diff->query->reply, BLOCK_TEXT,
                  "Compared as renamed, since the work is much the same: %s, such as `%s` to `%s`.",
                  format_plural(comparison->renamed_count, "unit").text,
                  comparison->renamed.entries[OLD]->name, comparison->renamed.entries[NEW]->name);
    if (diff->matching.newly_built.count)
        reply_say(diff->query->reply, BLOCK_TEXT,
                  "Not compared, since the old state had not built them: %s, such as `%s`.",
                  format_plural((int64_t)diff->matching.newly_built.count, "unit").text,
                  diff->matching.newly_built.items[0].name);
}

static void add_missing(const struct diff *diff)
{
    struct reply *reply = diff->query->reply;
    const struct state_entries *missing = &diff->matching.missing;
    const int64_t outdated = diff->refs[NEW].build.outdated;
    /* Units that were already broken in the old state. Only their count is stored, so it cannot be filtered.
     */
    const int64_t still_missing =
        missing->count || unit_filter_is_set(diff->wanted->filter) ? 0 : diff->refs[NEW].build.gaps;
    const int64_t unbuilt = (int64_t)missing->count + still_missing + outdated;
    reply_fact(reply, "unbuilt_units", cell_integer(unbuilt));
    if (still_missing)
        reply_say(reply, BLOCK_TEXT,
                  "Incomplete: %s still unbuilt or broken; `buildtally status` says which.",
                  format_plural(still_missing, "unit").text);
    if (missing->count)
        reply_say(reply, BLOCK_TEXT,
                  "Incomplete: %s unbuilt or broken, such as `%s`. That is not an improvement.",
                  format_plural((int64_t)missing->count, "unit").text, missing->items[0].name);
    if (outdated)
        reply_say(reply, BLOCK_TEXT,
                  "Incomplete: %s not rebuilt since an edit, as when a build is interrupted or of only some "
                  "targets.",
                  format_plural(outdated, "unit").text);
}

static int64_t threshold_us(const struct diff_options *wanted, int64_t old_total_us)
{
    const double default_percent = wanted->has_max_time ? 0 : DEFAULT_THRESHOLD_PERCENT;
    return verdict_threshold_us(old_total_us, wanted->has_max_percent ? wanted->max_percent : default_percent,
                                wanted->has_max_time ? wanted->max_time_us : DEFAULT_THRESHOLD_US);
}

bool diff_compare(struct query *query, const struct diff_options *wanted, struct diff_result *result)
{
    struct diff diff = {.query = query, .wanted = wanted};
    if (!find_refs(query, wanted, diff.refs))
        return false;
    for (enum side side = OLD; side < SIDE_COUNT; side++)
        diff.states[side] = selection_of_state(query, &diff.refs[side], wanted->filter);
    if (!diff.states[OLD].count && !diff.states[NEW].count)
        return error_set(query->err, ERROR_MISSING, "neither state has a unit%s",
                         unit_filter_is_set(wanted->filter) ? " that matches" : "");
    struct pair_loader loader = {{diff.refs[OLD].database, diff.refs[NEW].database},
                                 .hides_secrets = query->is_shared};
    diff.matching = compare_match_units(diff.states, query->arena);
    diff.comparison = compare_units(&loader, &diff.matching, query->arena);
    pair_loader_release(&loader);
    diff.base_us = compare_cost_us(&diff.states[OLD]);
    diff.threshold_us = threshold_us(wanted, diff.base_us);
    diff.verdict = diff.comparison.unpriced.count ? VERDICT_UNKNOWN
                                                  : verdict_of(diff.comparison.delta_us, diff.threshold_us);
    add_heading(&diff);
    add_causes(&diff);
    memory_add_changes(query, &diff.comparison, diff.states, wanted->limit);
    add_raw_times(&diff);
    if (!wanted->is_check)
        add_missing(&diff);
    *result = (struct diff_result){{diff.refs[OLD], diff.refs[NEW]},
                                   {diff.states[OLD], diff.states[NEW]},
                                   diff.matching,
                                   diff.verdict,
                                   diff.comparison.unpriced};
    comparison_release(&diff.comparison);
    return true;
}

bool diff_reply(struct query *query, const struct diff_options *wanted)
{
    struct diff_result unused;
    return diff_compare(query, wanted, &unused);
}

struct diff_options diff_options_of(const struct request *request)
{
    const char *percent = request->options[OPTION_MAX_PERCENT];
    const char *time = request->options[OPTION_MAX_TIME];
    struct diff_options wanted = {.old = request_argument(request, 0),
                                  .new = request_argument(request, 1),
                                  .filter = selection_options_of(request).filter,
                                  .limit = row_options_of(request).limit,
                                  .is_check = request->command == COMMAND_CHECK};
    wanted.has_max_percent = percent && parse_percent(percent, &wanted.max_percent);
    wanted.has_max_time = time && parse_duration(time, &wanted.max_time_us);
    return wanted;
}

bool query_diff(struct query *query)
{
    const struct diff_options wanted = diff_options_of(query->request);
    return diff_reply(query, &wanted);
}
