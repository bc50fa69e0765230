#include "buildtally/file.h"
#include "buildtally/format.h"
#include "commands/costs/timers.h"
#include "commands/handlers.h"
#include "formats/stat_report.h"
#include "formats/time_report.h"
#include "ingest/ingest.h"
#include "store/reports.h"

#include <unistd.h>

enum outcome { OUTCOME_ADDED, OUTCOME_REPLACED, OUTCOME_UNCHANGED };

static const struct {
    const char *key, *text;
} outcomes[] = {
    [OUTCOME_ADDED] = {"added", "Added"},
    [OUTCOME_REPLACED] = {"replaced", "Replaced this file's earlier report with"},
    [OUTCOME_UNCHANGED] = {"unchanged", "Had already added these"},
};

static bool read_timers(struct query *query, const char *path, struct timers *timers)
{
    struct buffer text = {0};
    const char *name = request_argument(query->request, 0);
    struct error *err = query->err;
    const bool is_read = file_read(path, 0, &text, err);
    const bool ok = is_read && time_report_parse(buffer_text(&text), text.count, timers, query->arena, err);
    free(text.items);
    if (ok || !is_read)
        return ok;
    const struct error cause = *err;
    error_set(err, ERROR_BAD_INPUT, "%s:%s%s", name, cause.code == ERROR_MISSING ? "1: " : "", cause.message);
    return error_hint(
        err, "%s",
        cause.code != ERROR_MISSING
            ? cause.hint
            : "a compiler prints one to stderr: clang++ -ftime-report ... 2>FILE. Traces are not added, "
              "but found in the build directory");
}

static int64_t hash_timers(const struct timers *timers)
{
    uint64_t hash = 0;
    for (const struct timer *timer = timers->items; timer < VECTOR_END(timers); timer++)
        hash = digest_of(timer->figures, sizeof timer->figures, hash + digest_text(timer->name).low).low;
    return (int64_t)hash;
}

/* A file's new content replaces its old, and content that is there already, under any name, is not added. */
static bool keep_report(struct query *query, const char *path, const struct timers *timers)
{
    struct store *store = ingest_store(query->ingest);
    struct report report = {.path = path, .hash = hash_timers(timers)};
    store_begin(store);
    const int64_t build = store_latest_build(store, BUILD_NOW, query->arena).id;
    const struct reports known = store_reports(store, BUILD_NOW, query->arena);
    enum outcome outcome = OUTCOME_ADDED;
    for (const struct report *other = known.items; other < VECTOR_END(&known); other++) {
        if (other->hash == report.hash) {
            report.id = other->id;
        } else if (strcmp(other->path, path) == 0) {
            store_end_report(store, other->id, build);
            outcome = OUTCOME_REPLACED;
        }
    }
    if (report.id)
        outcome = OUTCOME_UNCHANGED;
    else
        store_add_report(store, &report, timers, build);
    reply_fact(query->reply, "outcome", cell_text(outcomes[outcome].key));
    reply_say(query->reply, BLOCK_TEXT, "%s %s; `buildtally passes` shows the passes among them.",
              outcomes[outcome].text, format_plural((int64_t)timers->count, "timer").text);
    return store_end(store, query->err);
}

static void count_line(void *context, const struct stat_report *report, const struct stat_line *line)
{
    (void)report, (void)line;
    ++*(int64_t *)context;
}

static bool add_stat_report(struct query *query, const char *path)
{
    int64_t lines = 0;
    if (!stat_report_read(&(struct stat_report){.path = path}, count_line, &lines, query->err) ||
        !ingest_follow_report(query->ingest, path, query->err))
        return false;
    reply_fact(query->reply, "outcome", cell_text("followed"));
    reply_say(query->reply, BLOCK_TEXT,
              "Read %s, and will follow the file; `buildtally units` shows the memory.",
              format_plural(lines, "line").text);
    return true;
}

bool query_add(struct query *query)
{
    const char *path = request_path(query->request, request_argument(query->request, 0), query->arena);
    struct stat status;
    const int fd = file_open(path, &status, query->err);
    if (fd < 0)
        return false;
    const bool is_stat_report = stat_report_recognise(fd);
    (void)close(fd);
    if (is_stat_report)
        return add_stat_report(query, path);
    struct timers timers = {0};
    return read_timers(query, path, &timers) && timers_list(query, &timers, row_options_of(query->request)) &&
           keep_report(query, path, &timers);
}
