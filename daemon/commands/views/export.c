#include "commands/views/export.h"

#include "buildtally/format.h"
#include "commands/handlers.h"
#include "commands/ref.h"
#include "store/compiles.h"
#include "store/export.h"

static bool export_db(struct query *query)
{
    const struct ref latest = ref_latest(query, query->database, BUILD_NOW);
    if (!latest.build.id)
        return error_set(query->err, ERROR_MISSING, "there is nothing to export: no traces found under '%s'",
                         query->database->layout.roots.build);
    const char *path = query_output_path(query);
    if (!path || !store_export(query->database->store, path, query_home(query), query->err))
        return false;
    reply_fact(query->reply, "build", cell_integer(latest.build.id));
    reply_fact(query->reply, "units", cell_integer(latest.build.units));
    reply_say(query->reply, BLOCK_TEXT, "Exported the history up to %s, with %s.",
              ref_describe(query, &latest), format_plural(latest.build.units, "unit").text);
    return true;
}

#define OPTIONS_COMPILES                                                                                     \
    (OPTION_BIT(OPTION_IN) | OPTION_BIT(OPTION_TARGET) | OPTION_BIT(OPTION_BUILD) | OPTION_BIT(OPTION_SINCE))
#define OPTIONS_SPANS (OPTIONS_COMPILES | OPTION_BIT(OPTION_AT) | OPTION_BIT(OPTION_LIMIT))
#define OPTIONS_FLAME                                                                                        \
    (OPTIONS_SPANS | OPTION_BIT(OPTION_ROOT) | OPTION_BIT(OPTION_BOTTOM_UP) | OPTION_BIT(OPTION_CONDENSED))

static const struct exporter {
    const char *kind;
    query_handler handler;
    uint64_t options; /* Of those that not every kind takes. */
} exporters[] = {
    {"db", export_db, 0},
    {"ndjson", export_ndjson, OPTIONS_COMPILES | OPTION_BIT(OPTION_FROM)},
    {"speedscope", export_speedscope, OPTIONS_FLAME},
    {"folded", export_folded, OPTIONS_FLAME},
    {"perfetto", export_perfetto, OPTIONS_SPANS},
};

static bool run_exporter(struct query *query, const struct exporter *exporter)
{
    const uint64_t refused = (OPTIONS_FLAME | OPTION_BIT(OPTION_FROM)) & ~exporter->options;
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        if (query_option(query, id) && (refused & OPTION_BIT(id)))
            return error_set(query->err, ERROR_USAGE, "'export %s' takes no --%s", exporter->kind,
                             options[id].name);
    return exporter->handler(query);
}

bool query_export(struct query *query)
{
    const char *kind = request_argument(query->request, 0);
    for (size_t i = 0; i < COUNT_OF(exporters); i++)
        if (strcmp(kind, exporters[i].kind) == 0)
            return run_exporter(query, &exporters[i]);
    return error_set(query->err, ERROR_USAGE, "cannot export '%s'", kind);
}
