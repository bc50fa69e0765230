/* `try`. */
#include "buildtally/format.h"
#include "draw/draw.h"
#include "driver.h"
#include "trial/trial.h"

static void add_flag(struct reply *reply, const char *key, struct cell flag)
{
    reply_fact_json(reply, key, cell_to_json(flag, COLUMN_FLAG));
}

static void add_facts(struct reply *reply, const struct trial *trial)
{
    reply_fact(reply, "file", cell_text(trial->lines[0].file));
    reply_fact(reply, "line", cell_integer(trial->lines[0].line));
    reply_fact(reply, "include", cell_text(trial->lines[0].include));
    add_flag(reply, "compiles", trial_compiles(trial));
    add_flag(reply, "same_code", trial_same_code(trial));
    reply_fact(reply, "reason", cell_text(trial->outcome.reason));
    reply_fact(reply, "saving_us", trial_saving(trial));
    reply_fact(reply, "predicted_us", cell_integer(trial->predicted_us));
    reply_fact(reply, "units", cell_integer(trial->units));
    reply_fact(reply, "tried", cell_integer(trial->tried));
    reply_fact(reply, "failed_unit", cell_text(trial->outcome.failed_unit));
    reply_fact(reply, "error", cell_text(trial->outcome.error));
}

static void add_edits(struct reply *reply, const struct trial *trial)
{
    cJSON *edits = cJSON_CreateArray();
    for (const struct trial_line *line = trial->lines; line < trial->lines + trial->line_count; line++) {
        cJSON *edit = cJSON_CreateObject();
        cJSON_AddItemToObject(edit, "file", json_of_text(line->file));
        cJSON_AddItemToObject(edit, "line", json_of_integer(line->line));
        cJSON_AddItemToObject(edit, "include", json_of_text(line->include));
        cJSON_AddItemToObject(edit, "replacement", cell_to_json(cell_text(line->replacement), COLUMN_TEXT));
        cJSON_AddItemToArray(edits, edit);
    }
    reply_fact_json(reply, "edits", edits);
}

/* The start of a sentence, such as "Without #include <map> at a.h:2". */
static const char *name_edits(const struct trial *trial, struct arena *arena)
{
    const struct trial_line *line = trial->lines;
    if (trial->line_count > 1)
        return arena_format(arena, "With these %zu edits", trial->line_count);
    if (line->replacement)
        return arena_format(arena, "With '%s' for #include %s at %s", line->replacement, line->include,
                            line->place);
    return arena_format(arena, "Without #include %s at %s", line->include, line->place);
}

static void describe_saving(struct reply *reply, const struct trial *trial, const char *edits)
{
    const struct figure_text units = format_plural(trial->units, "unit");
    const struct figure_text saving = format_time(max_i64(trial->outcome.saving_us, 0));
    const struct figure_text estimate = format_time(trial->predicted_us);
    if (trial->tried == trial->units)
        reply_say(reply, BLOCK_TEXT,
                  "%s, the code compiles. That saves %s of CPU time in %s; the estimate was %s.", edits,
                  saving.text, units.text, estimate.text);
    else
        reply_say(
            reply, BLOCK_TEXT,
            "%s, a sample of %s of %s compiles. That saves about %s of CPU time in all; the estimate was %s.",
            edits, format_count(trial->tried).text, units.text, saving.text, estimate.text);
    if (trial->outcome.code != CODE_SAME)
        reply_say(reply, BLOCK_TEXT, "Whether the program stays the same is unknown: %s.",
                  trial->outcome.reason);
    else if (trial->line_count == 1 && !trial->lines[0].replacement)
        reply_say(reply, BLOCK_TEXT, "The compiler makes the same code, so the line can go.");
    else
        reply_say(reply, BLOCK_TEXT, "The compiler makes the same code, so the change can be made.");
}

static void describe(struct reply *reply, const struct trial *trial)
{
    const struct outcome *outcome = &trial->outcome;
    const char *edits = name_edits(trial, &reply->arena);
    if (outcome->error) {
        reply_say(reply, BLOCK_TEXT, "%s, %s does not compile:", edits, outcome->failed_unit);
        reply_say(reply, BLOCK_CODE, "%s", outcome->error);
    } else if (outcome->code == CODE_DIFFERENT) {
        reply_say(reply, BLOCK_TEXT, "%s, the code compiles, but the program is not the same:", edits);
        reply_say(reply, BLOCK_CODE, "%s", outcome->reason);
    } else if (outcome->is_reached) {
        describe_saving(reply, trial, edits);
    } else if (outcome->reason) {
        reply_say(reply, BLOCK_TEXT, "%s, the result is unknown: %s.", edits, outcome->reason);
    } else {
        reply_say(reply, BLOCK_TEXT, "No compiler got to %s in %s. It may be inside an #if that is off.",
                  trial->line_count > 1 ? "one of the lines"
                                        : arena_format(&reply->arena, "#include %s at %s",
                                                       trial->lines[0].include, trial->lines[0].place),
                  format_plural(trial->tried, "unit").text);
    }
}

bool drive_try(const struct request *request, int *exit_status, struct error *err)
{
    struct trial trial = {0};
    struct approved approved = {0};
    struct reply reply = {0};
    const bool ok = trial_run(&trial, request, &approved, err);
    if (ok) {
        add_facts(&reply, &trial);
        add_edits(&reply, &trial);
        describe(&reply, &trial);
        trial_add_notes(&reply, &trial.plan);
        draw_reply(stdout, &reply, format_of(request));
        *exit_status = trial.plan.exit_status;
    }
    free(approved.edits.items);
    reply_release(&reply);
    reply_release(&trial.plan);
    return ok;
}
