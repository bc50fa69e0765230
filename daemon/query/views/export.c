#include "query/views/export.h"

#include "buildtally/format.h"
#include "query/handlers.h"
#include "query/ref.h"
#include "store/compiles.h"

static bool export_db(struct query *query)
{
    static const enum option_id filters[] = {OPTION_IN,    OPTION_TARGET,    OPTION_AT,
                                             OPTION_BUILD, OPTION_SINCE,     OPTION_LIMIT,
                                             OPTION_ROOT,  OPTION_BOTTOM_UP, OPTION_CONDENSED};
    for (size_t i = 0; i < COUNT_OF(filters); i++)
        if (query_option(query, filters[i]))
            return error_set(query->err, ERROR_USAGE,
                             "'export db' writes the whole history, so it takes no --%s",
                             options[filters[i]].name);
    const struct ref latest = ref_latest(query, query->database, BUILD_NOW);
    if (!latest.build.id)
        return error_set(query->err, ERROR_MISSING, "there is nothing to export: no traces found under '%s'",
                         query->database->layout.roots.build);
    const char *path = query_output_path(query);
    if (!path || !store_copy(query->database->store, path, query->err))
        return false;
    reply_fact(query->reply, "build", cell_integer(latest.build.id));
    reply_fact(query->reply, "units", cell_integer(latest.build.units));
    reply_say(query->reply, BLOCK_TEXT, "Exported the history up to %s, with %s.",
              ref_describe(query, &latest), format_plural(latest.build.units, "unit").text);
    return true;
}

bool query_export(struct query *query)
{
    static const struct {
        const char *kind;
        query_handler handler;
    } exporters[] = {
        {"db", export_db},         {"ndjson", export_ndjson},     {"speedscope", export_speedscope},
        {"folded", export_folded}, {"perfetto", export_perfetto},
    };
    const char *kind = request_argument(query->request, 0);
    for (size_t i = 0; i < COUNT_OF(exporters); i++)
        if (strcmp(kind, exporters[i].kind) == 0)
            return exporters[i].handler(query);
    return error_set(query->err, ERROR_USAGE, "cannot export '%s'", kind);
}
