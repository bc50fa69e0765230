/* `try` and `includes --verify`. */
#include "buildtally/format.h"
#include "draw/draw.h"
#include "driver.h"
#include "session.h"
#include "trial/experiment.h"

/* A new connection each time, as the daemon may be replaced during the minutes that compiling takes. */
static bool ask(const struct request *request, struct reply *reply, struct error *err)
{
    struct session *session = session_open(err);
    const bool ok = session && session_ask(session, request, reply, err);
    session_close(session);
    return ok;
}

static struct cell cell_compiles(const struct verdict *verdict)
{
    return verdict->is_reached ? cell_integer(!verdict->error) : cell_null();
}

static struct cell cell_saving(const struct verdict *verdict)
{
    return verdict_is_good(verdict) ? cell_integer(verdict->saving_us) : cell_null();
}

static void add_facts(struct reply *reply, const struct verdict *verdict)
{
    reply_fact(reply, "file", cell_text(verdict->file));
    reply_fact(reply, "line", cell_integer(verdict->line));
    reply_fact(reply, "include", cell_text(verdict->include));
    reply_fact_json(reply, "compiles", cell_to_json(cell_compiles(verdict), COLUMN_FLAG));
    reply_fact(reply, "saving_us", cell_saving(verdict));
    reply_fact(reply, "predicted_us", cell_integer(verdict->predicted_us));
    reply_fact(reply, "units", cell_integer(verdict->units));
    reply_fact(reply, "tried", cell_integer(verdict->tried));
    reply_fact(reply, "failed_unit", cell_text(verdict->failed_unit));
    reply_fact(reply, "error", cell_text(verdict->error));
}

static void describe_saving(struct reply *reply, const struct verdict *verdict, const char *line)
{
    const struct figure_text units = format_plural(verdict->units, "unit");
    const struct figure_text saving = format_time(max_i64(verdict->saving_us, 0));
    const struct figure_text estimate = format_time(verdict->predicted_us);
    if (verdict->tried == verdict->units) {
        reply_say(reply, BLOCK_TEXT,
                  "Without %s, the code compiles. That saves %s of CPU time in %s; the estimate was %s.",
                  line, saving.text, units.text, estimate.text);
        return;
    }
    reply_say(reply, BLOCK_TEXT,
              "Without %s, a sample of %s of %s compiles. That saves about %s of CPU time in all; the "
              "estimate was %s.",
              line, format_count(verdict->tried).text, units.text, saving.text, estimate.text);
    reply_say(reply, BLOCK_NOTE,
              "only a sample was compiled; --sample 0 compiles every unit that reads the line");
}

static void describe(struct reply *reply, const struct verdict *verdict)
{
    const char *line = arena_format(&reply->arena, "#include %s at %s", verdict->include, verdict->place);
    if (verdict->error) {
        reply_say(reply, BLOCK_TEXT, "Without %s, %s does not compile:", line, verdict->failed_unit);
        reply_say(reply, BLOCK_CODE, "%s", verdict->error);
    } else if (verdict->is_reached) {
        describe_saving(reply, verdict, line);
    } else {
        reply_say(reply, BLOCK_TEXT, "No compiler got to %s in %s. It may be inside an #if that is off.",
                  line, format_plural(verdict->tried, "unit").text);
    }
}

static void copy_notes(struct reply *to, const struct reply *from)
{
    for (size_t i = 0; i < from->blocks.count; i++)
        if (from->blocks.items[i].kind == BLOCK_NOTE)
            reply_say(to, BLOCK_NOTE, "%s", from->blocks.items[i].text);
}

bool drive_try(const struct request *request, int *exit_status, struct error *err)
{
    struct reply plan = {0};
    struct reply reply = {0};
    struct cut_lines gone = {0};
    struct verdict verdict;
    const bool ok =
        ask(request, &plan, err) && experiment_run(&plan, &gone, request->wants_progress, &verdict, err);
    if (ok) {
        add_facts(&reply, &verdict);
        describe(&reply, &verdict);
        copy_notes(&reply, &plan);
        draw_reply(stdout, &reply, format_of(request));
    }
    *exit_status = reply.exit_status;
    free(gone.items);
    reply_release(&reply);
    reply_release(&plan);
    return ok;
}

/* Each line is tried with the good ones before it already gone, so that all of them can go together. */
struct verification {
    const struct request *request;
    struct reply ranking, reply;
    struct reply *plans;
    struct verdict *verdicts;
    size_t count;
    struct cut_lines gone;
};

static bool verify_line(struct verification *verification, const struct table *rows, size_t row,
                        struct error *err)
{
    const char *place = table_cell(rows, row, "name").text;
    struct request request = *verification->request;
    request.command = COMMAND_TRY;
    request.arguments = &place;
    request.argument_count = 1;
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        request.options[id] = command_has(&commands[COMMAND_TRY], id) ? request.options[id] : NULL;
    /* A sample would not show that the line really can go. */
    request.options[OPTION_SAMPLE] = request.options[OPTION_SAMPLE] ? request.options[OPTION_SAMPLE] : "0";
    return (ask(&request, &verification->plans[row], err) &&
            experiment_run(&verification->plans[row], &verification->gone, request.wants_progress,
                           &verification->verdicts[row], err)) ||
           error_wrap(err, "cannot verify %s", place);
}

static void add_table(struct verification *verification, const struct table *rows)
{
    static const struct column columns[] = {
        {"compiles", "can go", COLUMN_FLAG},    {"measured_us", "saved", COLUMN_TIME},
        {"saving_us", "estimate", COLUMN_TIME}, {"tried", "tried", COLUMN_COUNT},
        {"dependents", "of", COLUMN_COUNT},     {"name", "line", COLUMN_PATH},
        {"include", "includes", COLUMN_PATH},   {"file", NULL, COLUMN_PATH},
        {"line", NULL, COLUMN_NUMBER},          {"header", NULL, COLUMN_PATH},
        {"units", NULL, COLUMN_COUNT},          {"error", NULL, COLUMN_TEXT}};
    struct table *table = reply_table(&verification->reply, "rows", NULL, columns, COUNT_OF(columns));
    for (size_t i = 0; i < verification->count; i++) {
        const struct verdict *verdict = &verification->verdicts[i];
        table_row(table, (struct cell[]){cell_compiles(verdict), cell_saving(verdict),
                                         table_cell(rows, i, "saving_us"), cell_integer(verdict->tried),
                                         cell_integer(verdict->units), cell_text(verdict->place),
                                         cell_text(verdict->include), cell_text(verdict->file),
                                         cell_integer(verdict->line), table_cell(rows, i, "header"),
                                         table_cell(rows, i, "units"), cell_text(verdict->error)});
    }
}

static void conclude(struct verification *verification)
{
    struct reply *reply = &verification->reply;
    struct buffer list = {0};
    int64_t saving_us = 0;
    bool has_sample = false;
    for (const struct verdict *verdict = verification->verdicts;
         verdict < verification->verdicts + verification->count; verdict++) {
        if (!verdict_is_good(verdict))
            continue;
        buffer_format(&list, "%s: #include %s\n", verdict->place, verdict->include);
        saving_us += verdict->saving_us;
        has_sample |= verdict->tried < verdict->units;
    }
    reply_fact(reply, "measured_us", cell_integer(saving_us));
    if (list.count) {
        reply_say(reply, BLOCK_TEXT, "Deleting all of these saves about %s of CPU time:",
                  format_time(max_i64(saving_us, 0)).text);
        reply_say(reply, BLOCK_CODE, "%s", buffer_text(&list));
    } else if (verification->count) {
        reply_say(reply, BLOCK_TEXT,
                  "None of these lines can go as the code stands; 'buildtally try FILE:LINE' shows why.");
    }
    if (has_sample)
        reply_say(reply, BLOCK_NOTE, "some lines were tried only on a sample, so another unit may need them");
    free(list.items);
}

static bool verify(struct verification *verification, struct error *err)
{
    const struct table *rows = reply_find_table(&verification->ranking, "rows");
    struct arena *arena = &verification->reply.arena;
    verification->count = rows ? table_row_count(rows) : 0;
    verification->plans = arena_alloc(arena, verification->count, sizeof *verification->plans);
    verification->verdicts = arena_alloc(arena, verification->count, sizeof *verification->verdicts);
    bool ok = true;
    for (size_t i = 0; ok && i < verification->count; i++)
        ok = verify_line(verification, rows, i, err);
    if (ok) {
        add_table(verification, rows);
        conclude(verification);
        copy_notes(&verification->reply, &verification->ranking);
        draw_reply(stdout, &verification->reply, format_of(verification->request));
    }
    for (size_t i = 0; i < verification->count; i++)
        reply_release(&verification->plans[i]);
    return ok;
}

bool drive_includes(const struct request *request, int *exit_status, struct error *err)
{
    const char *const *given = request->options;
    if (!given[OPTION_VERIFY])
        return given[OPTION_SAMPLE] ? error_set(err, ERROR_USAGE, "--sample needs --verify")
                                    : drive_question(request, exit_status, err);
    if (given[OPTION_DB] || given[OPTION_AT] || given[OPTION_BUILD] || given[OPTION_SINCE])
        return error_set(err, ERROR_USAGE,
                         "--verify compiles the sources as they are now, so it cannot take --db, --at, "
                         "--build or --since");
    if (!request_count(request, OPTION_VERIFY, 0))
        return error_set(err, ERROR_USAGE, "--verify needs at least 1 line");
    struct verification verification = {.request = request};
    struct request top = *request;
    top.options[OPTION_LIMIT] = given[OPTION_VERIFY];
    const bool ok = ask(&top, &verification.ranking, err) && verify(&verification, err);
    free(verification.gone.items);
    reply_release(&verification.reply);
    reply_release(&verification.ranking);
    return ok;
}
