/* status and watch. */
#include "buildtally/file.h"
#include "buildtally/format.h"
#include "commands/coverage.h"
#include "commands/currency.h"
#include "commands/handlers.h"
#include "commands/revision.h"
#include "formats/build_tree.h"

#include <unistd.h>

enum { MOST_REJECTED_SHOWN = 20 };

static const struct {
    const char *key, *text;
} statuses[UNIT_STATUS_COUNT] = {
    [UNIT_STALE] = {"stale", "counted, but the trace is older than the object"},
    [UNIT_UNBUILT] = {"unbuilt", "no trace: not built, or failed early"},
    [UNIT_UNTRACED] = {"untraced", "no trace, though there is an object"},
    [UNIT_FAILED] = {"failed", "left out: the compile failed"},
    [UNIT_DAMAGED] = {"damaged", "left out: damaged file"},
    [UNIT_LEFT] = {"left_build", "left out: no longer in the build"},
    [UNIT_PROBE] = {"configure_probes", "left out: configure probe"},
    [UNIT_PREPROCESSED] = {"preprocess_only", "left out: only preprocessed"},
    [UNIT_COPY] = {"copies", "left out: second copy of a trace"},
    [UNIT_VANISHED] = {"vanished", "left out: its trace was deleted"},
    [UNIT_OPTIONAL] = {"optional", "no trace: optional, and not built"},
    [UNIT_OUTDATED] = {"outdated", "counted, but outdated by an edit, a new flag or a compile outside `run`"},
};

static void put(cJSON *object, const char *key, struct cell value)
{
    cJSON_AddItemToObject(object, key, cell_to_json(value, COLUMN_NUMBER));
}

static void add_statuses(struct query *query, const struct coverage *coverage, cJSON *json)
{
    static const struct column columns[] = {
        {NULL, "", COLUMN_COUNT}, {NULL, "", COLUMN_TEXT}, {NULL, "", COLUMN_PATH}};
    struct table *table = reply_table(query->reply, NULL, NULL, columns, COUNT_OF(columns));
    cJSON *counts = cJSON_AddObjectToObject(json, "counts");
    for (enum unit_status status = 0; status < UNIT_STATUS_COUNT; status++) {
        const int64_t count = coverage->counts[status];
        if (!statuses[status].key)
            continue;
        put(counts, statuses[status].key,
            cell_integer(count + (status == UNIT_UNTRACED ? coverage->untraced.count : 0)));
        if (count)
            table_row(table,
                      (struct cell[]){cell_integer(count), cell_text(statuses[status].text),
                                      cell_text(arena_format(query->arena, "%s%s", coverage->examples[status],
                                                             count > 1 ? ", ..." : ""))});
    }
}

static void add_currencies(const struct currencies *currencies, cJSON *json)
{
    static const char *const keys[CURRENCY_NONE] = {"current", "carried_over", "outdated", "unbuilt",
                                                    "failed"};
    cJSON *counts = cJSON_AddObjectToObject(json, "currency");
    for (enum currency currency = 0; currency < CURRENCY_NONE; currency++)
        put(counts, keys[currency], cell_integer(currencies->counts[currency]));
}

static int compare_traces(const void *a, const void *b)
{
    return strcmp(((const struct state_entry *)a)->trace, ((const struct state_entry *)b)->trace);
}

static void add_rejected(struct query *query, struct selection *selection, cJSON *rejected)
{
    static const struct column columns[] = {{NULL, "damaged file", COLUMN_PATH},
                                            {NULL, "reason", COLUMN_TEXT}};
    struct table *table = reply_table(query->reply, NULL, NULL, columns, COUNT_OF(columns));
    VECTOR_SORT(&selection->left_out, compare_traces);
    for (size_t i = 0; i < selection->left_out.count; i++) {
        const struct state_entry *entry = &selection->left_out.items[i];
        if (entry->status != UNIT_DAMAGED)
            continue;
        cJSON *row = cJSON_CreateObject();
        put(row, "path", cell_text(entry->trace));
        put(row, "reason", cell_text(entry->problem));
        cJSON_AddItemToArray(rejected, row);
        if (table_row_count(table) < MOST_REJECTED_SHOWN)
            table_row(table, (struct cell[]){cell_text(entry->trace), cell_text(entry->problem)});
    }
}

static const char *describe_contents(struct query *query, const struct watched *watched,
                                     const struct selection *selection)
{
    if (watched->scan.total)
        return arena_format(query->arena, "reading traces: %s of %s", format_count(watched->scan.done).text,
                            format_count(watched->scan.total).text);
    return arena_format(query->arena, "%s, %s of compile time", format_plural(selection->count, "unit").text,
                        format_time(selection->total_us).text);
}

static void add_state(struct query *query, const struct watched *watched, cJSON *json)
{
    const struct layout *layout = &query->database->layout;
    struct selection selection = {
        .database = query->database, .source = ENTRIES_OF_STATE, .when = BUILD_NOW, .description = ""};
    selection_load(query, &selection);
    struct coverage coverage = coverage_of(&selection);
    const struct currencies currencies = currency_of_state(query, &selection);
    coverage.counts[UNIT_OUTDATED] = currencies.counts[CURRENCY_OUTDATED];
    coverage.examples[UNIT_OUTDATED] = currencies.examples[CURRENCY_OUTDATED];
    cJSON_ReplaceItemInObject(json, "units", json_of_integer(selection.count));
    put(json, "source_root", cell_text(layout->roots.source));
    reply_say(query->reply, BLOCK_TEXT, "%s\nsource root: %s\ndatabase: %s",
              describe_contents(query, watched, &selection),
              layout->roots.source ? layout->roots.source : "not known yet", readers_path(watched->readers));
    const char *git_problem = watched->is_asleep ? NULL : revision_git_problem(query);
    put(json, "git_error", cell_text(git_problem));
    if (git_problem)
        reply_say(query->reply, BLOCK_TEXT, "builds get no commit: %s", git_problem);
    add_statuses(query, &coverage, json);
    add_currencies(&currencies, json);
    add_rejected(query, &selection, cJSON_GetObjectItemCaseSensitive(json, "rejected"));
    put(json, "build_files_error", cell_text(layout->problem));
    if (watched->scan.total || watched->failure || coverage_explain_empty(query, &selection))
        return;
    coverage_note_mixed_times(query, &selection);
    coverage_add_warnings(query, &selection, &coverage);
}

static cJSON *add_directory(struct query *query, const struct watched *watched)
{
    cJSON *json = cJSON_CreateObject();
    put(json, "path", cell_text(watched->path));
    put(json, "database", cell_text(readers_path(watched->readers)));
    put(json, "units", cell_integer(0));
    cJSON_AddArrayToObject(json, "rejected");
    cJSON_AddBoolToObject(json, "scanning", watched->scan.total != 0);
    cJSON_AddBoolToObject(json, "asleep", watched->is_asleep);
    reply_say(query->reply, BLOCK_TITLE, "%s", watched->path);

    /* One directory's failure must not hide the others. */
    struct database database;
    struct error err = {0};
    if (readers_borrow(watched->readers, &database, query->cancelled, query->arena, &err)) {
        query->database = &database;
        add_state(query, watched, json);
        query->database = NULL;
        if (watched->is_asleep)
            readers_clear_cache(watched->readers);
        readers_return(watched->readers, &database, !watched->is_asleep, &err);
    }
    const char *failure = watched->failure                   ? watched->failure
                          : err.code && !watched->scan.total ? err.message
                                                             : NULL;
    put(json, "error", cell_text(failure));
    put(json, "rescans_because", cell_text(watched->rescan_reason));
    if (failure)
        reply_say(query->reply, BLOCK_TEXT, "not up to date: %s", failure);
    if (watched->is_asleep)
        reply_say(query->reply, BLOCK_TEXT,
                  "asleep until it is built in or asked about, as many others were used since");
    if (watched->rescan_reason)
        reply_say(query->reply, BLOCK_TEXT, "each query rescans it, because %s", watched->rescan_reason);
    return json;
}

/* Only in JSON, since there may be hundreds. */
static cJSON *add_missing_directory(struct query *query, const struct watched *watched)
{
    struct reply *reply = query->reply;
    struct reply discarded = {0};
    query->reply = &discarded;
    cJSON *json = add_directory(query, watched);
    query->reply = reply;
    reply_release(&discarded);
    return json;
}

bool query_status(struct query *query)
{
    cJSON *directories = cJSON_CreateArray();
    const char *first_missing = NULL;
    int64_t missing = 0;
    reply_fact(query->reply, "pid", cell_integer(getpid()));
    reply_fact(query->reply, "version", cell_text(BUILDTALLY_VERSION));
    reply_say(query->reply, BLOCK_TEXT, "buildtallyd %s is running as process %d.", BUILDTALLY_VERSION,
              getpid());
    for (size_t i = 0; i < query->directory_count; i++) {
        const struct watched *watched = &query->directories[i];
        const bool exists = file_is_directory(watched->path);
        const bool is_summarised = !exists && query->directory_count > 1;
        cJSON *json = is_summarised ? add_missing_directory(query, watched) : add_directory(query, watched);
        cJSON_AddBoolToObject(json, "exists", exists);
        cJSON_AddItemToArray(directories, json);
        if (is_summarised && missing++ == 0)
            first_missing = watched->path;
    }
    reply_fact_json(query->reply, "directories", directories);
    if (missing)
        reply_say(query->reply, BLOCK_TEXT,
                  "Missing: %s%s. Forget %s with `buildtally unwatch --missing --delete`", first_missing,
                  missing > 1 ? arena_format(query->arena, " and %s more", format_count(missing - 1).text)
                              : "",
                  missing > 1 ? "them" : "it");
    if (!query->directory_count)
        reply_say(query->reply, BLOCK_TEXT,
                  "It watches nothing yet. Start with `buildtally watch BUILD_DIR`");
    return true;
}

bool query_watch(struct query *query)
{
    struct selection selection;
    if (!selection_find(query, selection_options_of(query->request), &selection))
        return false;
    const char *path = query->directories[0].path;
    reply_fact(query->reply, "path", cell_text(path));
    reply_fact(query->reply, "units", cell_integer(selection.count));
    if (selection.count)
        reply_say(query->reply, BLOCK_TEXT, "Watching %s: %s so far. Try `buildtally summary`", path,
                  format_plural(selection.count, "unit").text);
    else
        reply_say(query->reply, BLOCK_TEXT,
                  "Watching %s. Build there under `buildtally run`, or with -ftime-trace, then try "
                  "`buildtally summary`",
                  path);
    if (file_exists(path_join(query->arena, path, "CMakeLists.txt")) &&
        !file_exists(path_join(query->arena, path, CMAKE_CACHE)))
        reply_say(query->reply, BLOCK_NOTE,
                  "this looks like a source directory; unless you build in it, unwatch it and watch the "
                  "build directory");
    if (query->database->layout.planned && !query->database->layout.planned_with_flag)
        coverage_explain_empty(query, &selection);
    return true;
}
