/* The client asks once before it runs the user's command, and once after. */
#include "commands/history/run.h"

#include "buildtally/format.h"
#include "buildtally/recorder.h"
#include "commands/costs/summary.h"
#include "commands/handlers.h"
#include "commands/snapshot.h"
#include "formats/command/build_tool.h"
#include "ingest/ingest.h"

const char *run_named_directory(const struct request *request, struct arena *arena)
{
    const struct strings words = {request->arguments, request->argument_count, request->argument_count};
    return request->options[OPTION_DIRECTORY] ? request->options[OPTION_DIRECTORY]
                                              : build_tool_directory(words, arena);
}

/* A script may have built in another directory than the one that was taken for its own. */
static void note_outputs_elsewhere(struct query *query, const struct state_entries *units)
{
    int64_t count = 0;
    const char *example = NULL;
    for (const struct state_entry *unit = units->items; unit < VECTOR_END(units); unit++) {
        if (unit->output && *unit->output == '/') {
            count++;
            example = unit->output;
        }
    }
    if (count && !run_named_directory(query->request, query->arena))
        reply_say(
            query->reply, BLOCK_NOTE,
            "the history of '%s' got %s whose output is elsewhere, as '%s'; -C DIR names the build directory",
            query->database->layout.roots.build, format_plural(count, "compile").text, example);
}

static void explain_no_units(struct query *query, struct selection *state)
{
    selection_load(query, state);
    for (size_t i = 0; i < state->left_out.count; i++)
        if (state->left_out.items[i].status == UNIT_FAILED)
            return;
    reply_say(
        query->reply, BLOCK_HINT,
        "`run` measures only what gets compiled; if all was up to date, clean the build and run it again");
}

static bool summarise_build(struct query *query)
{
    const struct ref ref = {query->database,
                            store_latest_build(query->database->store, BUILD_NOW, query->arena)};
    struct selection selection =
        ref.build.units ? selection_of_build(query, &ref, selection_options_of(query->request).filter)
                        : (struct selection){0};
    if (!ref.build.units && !selection_make(query, selection_options_of(query->request), &selection))
        return false;
    reply_fact(query->reply, "build", cell_integer(ref.build.id));
    summary_reply(query, &selection, (struct summary_options){0});
    if (ref.build.units > selection.count)
        reply_say(query->reply, BLOCK_TEXT,
                  "The whole project is now %s and %s. See what changed with `buildtally diff`",
                  format_plural(ref.build.units, "unit").text, format_time(ref.build.total_us).text);
    note_outputs_elsewhere(query, &selection.units);
    if (!ref.build.units)
        explain_no_units(query, &selection);
    else if (!selection.count && query->database->layout.untraced == ref.build.units)
        reply_say(query->reply, BLOCK_HINT,
                  "no unit has a trace yet; to get them, clean the build and run it again");
    return true;
}

static bool has_said(const struct reply *reply, const char *text)
{
    for (size_t i = 0; i < reply->blocks.count; i++)
        if (text_same(reply->blocks.items[i].text, text))
            return true;
    return false;
}

static bool end_run(struct query *query)
{
    if (!ingest_end_run(query->ingest, false, query->err) || !query_with_snapshot(query, summarise_build))
        return false;
    const struct strings notes = ingest_take_notes(query->ingest, query->arena);
    for (size_t i = 0; i < notes.count; i++)
        if (!has_said(query->reply, notes.items[i]))
            reply_say(query->reply, BLOCK_NOTE, "%s", notes.items[i]);
    return true;
}

bool query_run(struct query *query)
{
    if (query->ends_run)
        return end_run(query);
    cJSON *environment = cJSON_CreateObject();
    cJSON_AddStringToObject(environment, RECORDER_STEPS, ingest_steps_directory(query->ingest));
    reply_fact_json(query->reply, "environment", environment);
    return ingest_begin_run(query->ingest, query->err);
}
