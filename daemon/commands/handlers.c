#include "commands/handlers.h"

#include "commands/snapshot.h"

/* NULL for a command that the client or the server answers by itself. */
/* clang-format off */
static const query_handler handlers[COMMAND_COUNT] = {
    [COMMAND_WATCH] = query_watch,
    [COMMAND_STATUS] = query_status,
    [COMMAND_SUMMARY] = query_summary,
    [COMMAND_UNITS] = query_units,
    [COMMAND_HEADERS] = query_headers,
    [COMMAND_TEMPLATES] = query_templates,
    [COMMAND_FUNCTIONS] = query_functions,
    [COMMAND_PASSES] = query_passes,
    [COMMAND_LINKS] = query_links,
    [COMMAND_SHOW] = query_show,
    [COMMAND_TIMELINE] = query_timeline,
    [COMMAND_ADVISE] = query_advise,
    [COMMAND_INCLUDES] = query_includes,
    [COMMAND_TRY] = query_try,
    [COMMAND_IMPACT] = query_impact,
    [COMMAND_RUN] = query_run,
    [COMMAND_LOG] = query_log,
    [COMMAND_MARK] = query_mark,
    [COMMAND_DIFF] = query_diff,
    [COMMAND_CHECK] = query_check,
    [COMMAND_TREND] = query_trend,
    [COMMAND_GC] = query_gc,
    [COMMAND_LIVE] = query_live,
    [COMMAND_REPORT] = query_report,
    [COMMAND_SQL] = query_sql,
    [COMMAND_ADD] = query_add,
    [COMMAND_MERGE] = query_merge,
    [COMMAND_EXPORT] = query_export,
};
/* clang-format on */

bool query_answer(struct query *query)
{
    const struct command *command = &commands[query->request->command];
    const query_handler handler = handlers[query->request->command];
    bool ok = false;
    query->is_shared = query->request->command == COMMAND_REPORT ||
                       text_same(query_option(query, OPTION_FORMAT), "md") ||
                       text_same(query_option(query, OPTION_FORMAT), "sarif");
    if (!handler)
        error_set(query->err, ERROR_USAGE, "the daemon does not answer '%s'", command->name);
    else if (query_option(query, OPTION_DB))
        ok = (query->database = query_open_exported(query, query_option(query, OPTION_DB))) && handler(query);
    else if ((command->flags & COMMAND_SYNC) && !query->ingest)
        ok = query_with_snapshot(query, handler);
    else
        ok = handler(query);
    return query_close_exported(query) && ok;
}
