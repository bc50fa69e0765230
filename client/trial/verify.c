/* `includes --verify` and `advise --verify`. */
#include "buildtally/format.h"
#include "draw/draw.h"
#include "driver.h"
#include "trial/trial.h"

/* Each line is tried with the earlier approved lines removed, so that it is safe to remove them all together.
 */
struct verification {
    const struct request *request;
    struct reply ranking;
    struct table *rows;   /* The ranking's. */
    struct trial *trials; /* By row; one that was not run has no lines. */
    size_t count;
    struct approved approved;
};

static bool verify_line(struct verification *verification, size_t row, struct error *err)
{
    const char *place = table_cell(verification->rows, row, "name").text;
    struct request request = *verification->request;
    request.command = COMMAND_TRY;
    struct strings places = {0};
    const struct cell lines = table_cell(verification->rows, row, "lines");
    char *rest = arena_string(&verification->ranking.arena, lines.kind == CELL_TEXT ? lines.text : place);
    for (const char *line = NULL; (line = text_next_line(&rest));)
        VECTOR_PUSH(&places, line);
    request.arguments = (const char **)arena_adopt(&verification->ranking.arena, (void *)places.items);
    request.argument_count = places.count;
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        request.options[id] = command_has(&commands[COMMAND_TRY], id) ? request.options[id] : NULL;
    request.options[OPTION_FORMAT] = NULL;
    /* A sample would not prove that the line can be removed. */
    request.options[OPTION_SAMPLE] = request.options[OPTION_SAMPLE] ? request.options[OPTION_SAMPLE] : "0";
    return trial_run(&verification->trials[row], &request, &verification->approved, err) ||
           error_wrap(err, "cannot verify %s", place);
}

/* Tries the first rows that are about a line. */
static bool verify_lines(struct verification *verification, struct error *err)
{
    int64_t wanted = request_count(verification->request, OPTION_VERIFY, 0);
    verification->rows = reply_find_table(&verification->ranking, "rows");
    verification->count = verification->rows ? table_row_count(verification->rows) : 0;
    verification->trials =
        arena_alloc(&verification->ranking.arena, verification->count, sizeof *verification->trials);
    for (size_t row = 0; wanted && row < verification->count; row++) {
        const struct cell kind = table_cell(verification->rows, row, "kind");
        if (kind.kind == CELL_TEXT && !text_same(kind.text, "include"))
            continue;
        if (!verify_line(verification, row, err))
            return false;
        wanted--;
    }
    return true;
}

/* Why a line that was tried cannot be removed, or why that is undecided. */
static const char *objection(const struct trial *trial)
{
    const struct outcome *outcome = &trial->outcome;
    return outcome->error    ? outcome->error
           : outcome->reason ? outcome->reason
                             : "no compiler got to the line";
}

static void list_lines(struct reply *reply, const char *title, struct buffer *lines)
{
    if (lines->count) {
        reply_say(reply, BLOCK_TEXT, "%s", title);
        reply_say(reply, BLOCK_CODE, "%s", buffer_text(lines));
    }
    free(lines->items);
}

static void conclude(const struct verification *verification, struct reply *reply)
{
    struct buffer good = {0};
    struct buffer needed = {0};
    struct buffer unknown = {0};
    int64_t saving_us = 0;
    for (const struct trial *trial = verification->trials; trial < verification->trials + verification->count;
         trial++) {
        if (trial->outcome.code == CODE_SAME) {
            for (size_t i = 0; i < trial->line_count; i++)
                buffer_format(&good, "%s: #include %s\n", trial->lines[i].place, trial->lines[i].include);
            saving_us += trial->outcome.saving_us;
        } else if (trial->line_count) {
            buffer_format(trial_can_go(trial).kind == CELL_NULL ? &unknown : &needed, "%s: %s\n",
                          trial->lines[0].place, objection(trial));
        }
    }
    reply_fact(reply, "measured_us", cell_integer(saving_us));
    list_lines(reply, "The code needs these lines:", &needed);
    list_lines(reply, "For these lines it is unknown whether the program stays the same:", &unknown);
    list_lines(reply,
               arena_format(&reply->arena,
                            "Deleting all of these leaves the same code, and saves about %s of CPU time:",
                            format_time(max_i64(saving_us, 0)).text),
               &good);
}

static void add_table(const struct verification *verification, struct reply *reply)
{
    static const struct column columns[] = {
        {"verified", "can go", COLUMN_FLAG},    {"measured_us", "saved", COLUMN_TIME},
        {"saving_us", "estimate", COLUMN_TIME}, {"tried", "tried", COLUMN_COUNT},
        {"dependents", "of", COLUMN_COUNT},     {"name", "line", COLUMN_PATH},
        {"include", "includes", COLUMN_PATH},   {"file", NULL, COLUMN_PATH},
        {"line", NULL, COLUMN_NUMBER},          {"header", NULL, COLUMN_PATH},
        {"units", NULL, COLUMN_COUNT},          {"error", NULL, COLUMN_TEXT},
        {"compiles", NULL, COLUMN_FLAG},        {"same_code", NULL, COLUMN_FLAG},
        {"reason", NULL, COLUMN_TEXT}};
    const struct table *rows = verification->rows;
    struct table *table = reply_table(reply, "rows", NULL, columns, COUNT_OF(columns));
    for (size_t i = 0; i < verification->count; i++) {
        const struct trial *trial = &verification->trials[i];
        const struct trial_line *line = trial->lines;
        table_row(table, (struct cell[]){
                             trial_can_go(trial), trial_saving(trial), table_cell(rows, i, "saving_us"),
                             cell_integer(trial->tried), cell_integer(trial->units), cell_text(line->place),
                             cell_text(line->include), cell_text(line->file), cell_integer(line->line),
                             table_cell(rows, i, "header"), table_cell(rows, i, "units"),
                             cell_text(trial->outcome.error), trial_compiles(trial), trial_same_code(trial),
                             cell_text(trial->outcome.reason)});
    }
}

/* The ranking has a finding for each row, or none. A line that the code needs is no finding. `reply` may be
 * the ranking. */
static void keep_findings(const struct verification *verification, struct reply *reply)
{
    const struct reply *ranking = &verification->ranking;
    const size_t count = ranking->findings.count == verification->count ? verification->count : 0;
    reply->findings.count = 0;
    for (size_t row = 0; row < count; row++) {
        struct finding finding = ranking->findings.items[row];
        const struct cell can_go = trial_can_go(&verification->trials[row]);
        if (can_go.kind != CELL_NULL)
            finding.message =
                arena_format(&reply->arena, "%s (verified: the code stays the same)", finding.message);
        if (can_go.kind == CELL_NULL || can_go.integer)
            VECTOR_PUSH(&reply->findings, finding);
    }
}

static void draw_includes(const struct verification *verification)
{
    struct reply reply = {0};
    add_table(verification, &reply);
    conclude(verification, &reply);
    keep_findings(verification, &reply);
    trial_add_notes(&reply, &verification->ranking);
    draw_reply(stdout, &reply, format_of(verification->request));
    reply_release(&reply);
}

/* The daemon's own answer, with its `verified` column filled in. */
static void draw_advice(struct verification *verification)
{
    struct table *rows = verification->rows;
    for (size_t row = 0; row < verification->count; row++)
        for (size_t column = 0; column < rows->column_count; column++)
            if (text_same(rows->columns[column].key, "verified"))
                rows->cells.items[row * rows->column_count + column] =
                    trial_can_go(&verification->trials[row]);
    conclude(verification, &verification->ranking);
    keep_findings(verification, &verification->ranking);
    trial_add_notes(&verification->ranking, NULL);
    draw_reply(stdout, &verification->ranking, format_of(verification->request));
}

static bool check_options(const struct request *request, struct error *err)
{
    const char *const *given = request->options;
    if (given[OPTION_DB] || given[OPTION_AT] || given[OPTION_BUILD] || given[OPTION_SINCE])
        return error_set(err, ERROR_USAGE,
                         "--verify compiles the sources as they are now, so it cannot take --db, --at, "
                         "--build or --since");
    return request_count(request, OPTION_VERIFY, 0) ||
           error_set(err, ERROR_USAGE, "--verify needs at least 1 line");
}

bool drive_verifiable(const struct request *request, int *exit_status, struct error *err)
{
    if (!request->options[OPTION_VERIFY])
        return request->options[OPTION_SAMPLE] ? error_set(err, ERROR_USAGE, "--sample needs --verify")
                                               : drive_question(request, exit_status, err);
    const bool is_includes = request->command == COMMAND_INCLUDES;
    struct verification verification = {.request = request};
    struct request top = *request;
    top.options[OPTION_LIMIT] = request->options[is_includes ? OPTION_VERIFY : OPTION_LIMIT];
    const bool ok = check_options(request, err) && trial_ask(&top, &verification.ranking, err) &&
                    verify_lines(&verification, err);
    if (ok && is_includes)
        draw_includes(&verification);
    else if (ok)
        draw_advice(&verification);
    for (size_t i = 0; i < verification.count; i++)
        reply_release(&verification.trials[i].plan);
    free(verification.approved.edits.items);
    reply_release(&verification.ranking);
    return ok;
}
