/* The client asks once before it runs the user's command, and once after. */
#include "buildtally/file.h"
#include "buildtally/format.h"
#include "buildtally/recorder.h"
#include "commands/costs/summary.h"
#include "commands/handlers.h"
#include "commands/snapshot.h"
#include "ingest/ingest.h"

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
    return true;
}

bool query_run(struct query *query)
{
    if (query->ends_run)
        return ingest_end_run(query->ingest, false, query->err) &&
               query_with_snapshot(query, summarise_build);
    const char *steps = arena_format(query->arena, "%s-steps", store_path(ingest_store(query->ingest)));
    if (!file_make_directories(steps, query->err))
        return false;
    /* With these, clang reports each compile's memory, and no command line changes. */
    cJSON *environment = cJSON_CreateObject();
    cJSON_AddStringToObject(environment, "CC_PRINT_PROC_STAT", "1");
    cJSON_AddStringToObject(environment, "CC_PRINT_PROC_STAT_FILE", ingest_run_report(query->ingest));
    cJSON_AddStringToObject(environment, RECORDER_STEPS, steps);
    reply_fact_json(query->reply, "environment", environment);
    return ingest_begin_run(query->ingest, query->err);
}
