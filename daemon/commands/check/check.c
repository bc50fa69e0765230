/* `check`: a comparison and a budget, with an exit status. It passes only what it has seen. */
#include "analysis/budget/lines.h"
#include "buildtally/file.h"
#include "buildtally/format.h"
#include "commands/check/violations.h"
#include "commands/findings.h"
#include "commands/handlers.h"
#include "commands/listing.h"
#include "formats/budget.h"

#define FIRST_BUDGET "{\n  \"forbid\": [],\n  \"max_lines\": [\n    {\"in\": \"*\", \"total\": 0}\n  ]\n}\n"

struct check {
    struct query *query;
    struct diff_options wanted;
    bool updates;
    const char *budget_path; /* NULL where the source root is not known. */
    struct slice budget_text;
    struct budget budget;
    struct budget_result result;
    struct ref new;
    struct shortfalls shortfalls;
};

static bool read_budget(struct check *check)
{
    struct query *query = check->query;
    const char *root =
        query->database->exported_path ? query->request->cwd : query->database->layout.roots.checkout;
    struct buffer text = {0};
    struct error problem = {0};
    if (!root)
        return true;
    check->budget_path = path_join(query->arena, root, BUDGET_FILE);
    const bool is_read = file_read(check->budget_path, 0, &text, &problem);
    if (!is_read && check->updates)
        buffer_add_text(&text, FIRST_BUDGET);
    check->budget_text = buffer_slice(&text);
    arena_adopt(query->arena, text.items);
    if (!is_read && problem.code != ERROR_MISSING) {
        *query->err = problem;
        return false;
    }
    return (!is_read && !check->updates) ||
           budget_parse(&check->budget, check->budget_text, query->arena, query->err);
}

static bool compare(struct check *check)
{
    struct diff_result diff;
    if (!diff_compare(check->query, &check->wanted, &diff))
        return false;
    check->new = diff.refs[NEW];
    check->query->reply->exit_status = diff.verdict == VERDICT_REGRESSED ? EXIT_CHECK_FAILED : 0;
    completeness_of_diff(check->query, &diff, !check->wanted.new, &check->shortfalls);
    return true;
}

static bool apply_budget(struct check *check)
{
    struct query *query = check->query;
    if (!check->new.database)
        check->new = (struct ref){query->database,
                                  store_latest_build(query->database->store, BUILD_NOW, query->arena)};
    const struct selection state = selection_of_state(query, &check->new, (struct unit_filter){0});
    return violations_find(
        query, &(struct judged_state){&check->new, &state, NEW, !check->wanted.new, &check->budget},
        &check->shortfalls, &check->result);
}

/* The client copies the new text into place. The state is then judged by it. */
static bool update_budget(struct check *check)
{
    struct query *query = check->query;
    int64_t *values = arena_alloc(query->arena, check->budget.limits.count, sizeof *values);
    for (size_t i = 0; i < check->budget.limits.count; i++)
        values[i] = limit_for(check->result.lines[i]);
    struct buffer text = {0};
    budget_rewrite(&check->budget, check->budget_text, values, &text);
    for (size_t i = 0; i < check->budget.limits.count; i++)
        check->budget.limits.items[i].most = values[i];
    const char *path = query_output_path(query);
    const bool ok = path && file_replace(path, buffer_slice(&text), query->err);
    free(text.items);
    reply_fact(query->reply, "updated", cell_text(check->budget_path));
    reply_say(query->reply, BLOCK_NOTE, "set %s in '%s'",
              format_plural((int64_t)check->budget.limits.count, "limit").text, check->budget_path);
    return ok && apply_budget(check);
}

static void add_limits(const struct check *check)
{
    static const struct column columns[] = {{"lines", "lines", COLUMN_COUNT},
                                            {"limit", "limit", COLUMN_COUNT},
                                            {"kind", "for", COLUMN_TEXT},
                                            {"in", "in", COLUMN_PATH}};
    if (!check->budget.limits.count)
        return;
    struct table *table = reply_table(check->query->reply, "limits", NULL, columns, COUNT_OF(columns));
    for (size_t i = 0; i < check->budget.limits.count; i++) {
        const struct line_limit *limit = &check->budget.limits.items[i];
        table_row(table, (struct cell[]){cell_integer(check->result.lines[i]), cell_integer(limit->most),
                                         cell_text(limit->kind == LIMIT_TOTAL ? "total" : "each"),
                                         cell_text(limit->in.text)});
    }
}

/* Scripts get every violation, and people the first few. */
static void add_violations(const struct check *check)
{
    static const struct column columns[] = {{"rule", NULL, COLUMN_TEXT},
                                            {"file", NULL, COLUMN_PATH},
                                            {"line", NULL, COLUMN_NUMBER},
                                            {"message", NULL, COLUMN_TEXT}};
    struct query *query = check->query;
    const int64_t count = (int64_t)check->result.violations.count;
    const int64_t shown = check->wanted.limit ? check->wanted.limit : DEFAULT_ROWS;
    struct table *table = reply_table(query->reply, "violations", NULL, columns, COUNT_OF(columns));
    bool exceeds_limit = false;
    for (int64_t i = 0; i < count; i++) {
        const struct finding *violation = &check->result.violations.items[i];
        const char *file = violation->file ? key_shown(violation->file,
                                                       check->new.database->layout.build_prefix, query->arena)
                                           : NULL;
        table_row(table, (struct cell[]){cell_text(violation->rule), cell_text(file),
                                         cell_integer(violation->line), cell_text(violation->message)});
        findings_add(query, *violation);
        if (i < shown)
            reply_say(query->reply, BLOCK_TEXT, "`%s:%d`: %s.", file ? file : BUDGET_FILE,
                      (int)violation->line, violation->message);
        exceeds_limit |= text_same(violation->rule, "max_lines");
    }
    if (count > shown)
        reply_say(query->reply, BLOCK_TEXT, "And %s more; -n 0 lists all.", format_count(count - shown).text);
    if (exceeds_limit)
        reply_say(query->reply, BLOCK_HINT,
                  "'buildtally includes' says which lines cost the most; to accept the growth, run "
                  "'buildtally check --update' and commit " BUDGET_FILE);
}

static void add_budget_title(const struct check *check)
{
    const int64_t count = (int64_t)check->result.violations.count;
    if (count)
        reply_say(check->query->reply, BLOCK_TITLE, "Over budget: %s of " BUDGET_FILE,
                  format_plural(count, "violation").text);
    else
        reply_say(check->query->reply, BLOCK_TITLE,
                  shortfalls_exist(&check->shortfalls) ? "The budget could not be checked in full"
                                                       : "Within the budget of " BUDGET_FILE);
}

static bool answer(struct check *check)
{
    struct query *query = check->query;
    const struct diff_options *wanted = &check->wanted;
    const bool asks_to_compare =
        wanted->old || wanted->has_max_percent || wanted->has_max_time || unit_filter_is_set(wanted->filter);
    if (check->updates && asks_to_compare)
        return error_set(query->err, ERROR_USAGE,
                         "--update is about the whole present state, so it takes no REF, --in, --target, "
                         "--max-percent or --max-time");
    if (!read_budget(check))
        return false;
    const bool has_budget = check->budget.forbidden.count || check->budget.limits.count;
    if (check->updates && !has_budget)
        return error_set(query->err, ERROR_MISSING,
                         check->budget_path ? BUDGET_FILE " has no rules to update"
                                            : "the source root is not known, as nothing is built");
    if (((asks_to_compare || !has_budget) && !compare(check)) || (has_budget && !apply_budget(check)))
        return false;
    if (check->updates && shortfalls_exist(&check->shortfalls))
        reply_say(query->reply, BLOCK_NOTE, BUDGET_FILE " was left as it is");
    else if (check->updates && !update_budget(check))
        return false;
    if (has_budget)
        add_budget_title(check);
    add_violations(check);
    add_limits(check);
    shortfalls_reply(query, &check->shortfalls);
    if (shortfalls_exist(&check->shortfalls))
        query->reply->exit_status = EXIT_INCOMPLETE;
    else if (check->result.violations.count)
        query->reply->exit_status = EXIT_CHECK_FAILED;
    return true;
}

bool query_check(struct query *query)
{
    struct check check = {query, diff_options_of(query->request),
                          .updates = query_option(query, OPTION_UPDATE) != NULL};
    const bool ok = answer(&check);
    shortfalls_release(&check.shortfalls);
    return ok;
}
