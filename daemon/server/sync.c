#include "server/sync.h"

#include "base/log.h"
#include "buildtally/file.h"
#include "formats/build_tree.h"
#include "os/parallel.h"

#include <assert.h>

void writer_init(struct writer *writer, const char *path, const char *state_directory, const char *database)
{
    *writer = (struct writer){.path = path,
                              .state_directory = state_directory,
                              .readers = readers_create(database),
                              .database_serial = 1};
    writer->environment = environment_of_process(&writer->environment_arena);
}

static void writer_close(struct writer *writer)
{
    readers_drop_connections(writer->readers);
    watcher_close(writer->watcher);
    ingest_close(writer->ingest);
    writer->watcher = NULL;
    writer->ingest = NULL;
}

void writer_release(struct writer *writer)
{
    writer_close(writer);
    readers_destroy(writer->readers);
    arena_release(&writer->environment_arena);
    free(writer->notice);
    free(writer->logged_failure);
}

static bool set_aside(struct writer *writer, struct error *err)
{
    struct arena arena = {0};
    writer->database_serial++;
    if (writer->ingest && ingest_store(writer->ingest))
        store_leave_untouched(ingest_store(writer->ingest));
    writer_close(writer);
    readers_lock_file(writer->readers);
    const char *aside = store_set_aside(readers_path(writer->readers), &arena, err);
    readers_unlock_file(writer->readers);
    if (aside) {
        text_replace(
            &writer->notice,
            arena_format(&arena,
                         "the database was damaged, so a new one was started; the old one is kept as '%s'",
                         aside));
        log_line("%s", writer->notice);
    }
    arena_release(&arena);
    return aside != NULL;
}

static void delete_history(struct writer *writer, struct error *err)
{
    writer->database_serial++;
    writer_close(writer);
    readers_clear_cache(writer->readers);
    readers_lock_file(writer->readers);
    (void)store_delete(readers_path(writer->readers), err);
    readers_unlock_file(writer->readers);
}

static enum ingest_need need_of(const struct job *job)
{
    const struct request *request = &job->request;
    const bool names_state = request->options[OPTION_AT] || request->options[OPTION_BUILD];
    return names_state || (commands[request->command].flags & COMMAND_HISTORY) ? NEED_HISTORY : NEED_STATE;
}

/* Once the directory is closed, nothing stores them later. */
static bool needs_steps(const struct sync *sync)
{
    for (size_t i = 0; i < sync->jobs.count; i++)
        if (commands[sync->jobs.items[i]->request.command].flags & COMMAND_STEPS)
            return true;
    return sync->should_close;
}

static void take_environment(struct sync *sync)
{
    struct writer *writer = sync->writer;
    if (sync->jobs.count) {
        const struct request *last = &sync->jobs.items[sync->jobs.count - 1]->request;
        arena_release(&writer->environment_arena);
        writer->environment = environment_copy(last->environment.variables, &writer->environment_arena);
    }
    if (sync->jobs.count || sync->has_opened)
        ingest_set_environment(writer->ingest, writer->environment);
}

enum { OPEN_DATABASE, OPEN_DIRECTORY, OPENING_PARTS };

struct opening {
    struct writer *writer;
    struct store *store;
    struct error *err;
};

static void open_part(void *context, size_t part)
{
    struct opening *opening = context;
    struct writer *writer = opening->writer;
    if (part == OPEN_DATABASE) {
        readers_lock_file(writer->readers);
        opening->store = store_open(readers_path(writer->readers), STORE_WRITER, opening->err);
        readers_unlock_file(writer->readers);
    } else {
        watcher_drain(writer->watcher, false);
        ingest_read_ahead(writer->ingest);
    }
}

/* Making a database takes as long as walking a small build, so the two are done side by side. */
static bool open_writer(struct sync *sync, struct error *err)
{
    struct writer *writer = sync->writer;
    struct opening opening = {writer, .err = err};
    writer->ingest = ingest_create(writer->path, &writer->progress);
    writer->watcher = watcher_open(writer->path, writer->state_directory, ingest_listener(writer->ingest));
    sync->has_opened = true;
    take_environment(sync);
    parallel_for(OPENING_PARTS, 1, open_part, &opening);
    return opening.store && ingest_load(writer->ingest, opening.store, err);
}

static bool update_database(struct sync *sync, struct error *err)
{
    struct writer *writer = sync->writer;
    if (writer->ingest && sync->jobs.count && store_has_moved(ingest_store(writer->ingest))) {
        writer->database_serial++;
        writer_close(writer);
    }
    const bool was_open = writer->ingest != NULL;
    if (was_open)
        take_environment(sync);
    else if (!open_writer(sync, err))
        return false;
    enum ingest_need need = sync->should_close ? NEED_STATE : NEED_NOTHING;
    for (size_t i = 0; i < sync->jobs.count; i++) {
        struct job *job = sync->jobs.items[i];
        const char *root = job->request.options[OPTION_SOURCE_ROOT];
        need = need_of(job) > need ? need_of(job) : need;
        if (root)
            (void)ingest_choose_source_root(writer->ingest, request_path(&job->request, root, &job->arena),
                                            &job->err);
    }
    ingest_check_tool(writer->ingest);
    if (was_open)
        watcher_drain(writer->watcher, need != NEED_NOTHING);
    bool ok = ingest_update(writer->ingest, need, err);
    for (; ok && sync->abandoned_runs > 0; sync->abandoned_runs--)
        ok = ingest_end_run(writer->ingest, true, err);
    return ok && (!needs_steps(sync) || ingest_store_steps(writer->ingest, err));
}

static void serve(struct sync *sync, struct job *job)
{
    struct writer *writer = sync->writer;
    const enum command_id command = job->request.command;
    job->database_serial = writer->database_serial;
    if (job->err.code)
        return;
    if (sync->failure.code && command != COMMAND_STATUS && command != COMMAND_UNWATCH) {
        job->err = sync->failure;
        return;
    }
    VECTOR_PUSH(&job->synced,
                (struct watched){
                    .path = writer->path,
                    .readers = writer->readers,
                    .failure = sync->failure.code ? arena_string(&job->arena, sync->failure.message) : NULL,
                    .is_asleep = sync->should_close,
                    .rescan_reason = writer->watcher ? watcher_scan_reason(writer->watcher) : NULL});
    if (writer->notice)
        reply_say(&job->reply, BLOCK_NOTE, "%s", writer->notice);
    text_replace(&writer->notice, NULL);
    if (!writer->ingest || !(commands[command].flags & COMMAND_WRITES))
        return;
    job_answer(job, writer->ingest);
    /* What the ingest holds in memory may now be ahead of the database. */
    if (job->err.code == ERROR_DATABASE || job->err.code == ERROR_DAMAGED_DATABASE) {
        sync->failure = job->err;
        writer_close(writer);
    }
}

bool sync_has_other_than(const struct sync *sync, enum command_id command)
{
    for (size_t i = 0; i < sync->jobs.count; i++)
        if (!job_is(sync->jobs.items[i], command))
            return true;
    return false;
}

/* Even a closing sync may need it: a query can arrive together with `unwatch`, and a `run` can end after it.
 */
static bool needs_writer(const struct sync *sync)
{
    return !sync->should_close || sync->writer->ingest || sync_has_other_than(sync, COMMAND_UNWATCH);
}

static void log_outcome(struct writer *writer, const struct error *err)
{
    const char *failure = err->code ? err->message : NULL;
    if (err->code == ERROR_CANCELLED || text_same(failure, writer->logged_failure))
        return;
    if (failure)
        log_line("cannot follow '%s': %s", writer->path, failure);
    else if (writer->ingest)
        log_line("following '%s' again", writer->path);
    text_replace(&writer->logged_failure, failure);
}

static void close_and_take_signature(struct sync *sync)
{
    struct writer *writer = sync->writer;
    const bool was_open = writer->ingest != NULL;
    sync->signature = build_tree_signature(writer->path, (const char *const[]){".", NINJA_LOG, NULL}) | 1;
    writer_close(writer);
    if (was_open)
        readers_clear_cache(writer->readers);
}

void sync_run(struct sync *sync)
{
    struct writer *writer = sync->writer;
    struct error *err = &sync->failure;
    assert(!writer->ingest == !writer->watcher);
    bool ok = (sync->damaged_serial != writer->database_serial || set_aside(writer, err)) &&
              (!needs_writer(sync) || update_database(sync, err));
    if (!ok && err->code == ERROR_DAMAGED_DATABASE)
        ok = set_aside(writer, err) && update_database(sync, err);
    if (ok)
        err->code = ERROR_NONE;
    else
        writer_close(writer);
    log_outcome(writer, err);
    writer->progress.total = 0;
    for (size_t i = 0; i < sync->jobs.count; i++)
        serve(sync, sync->jobs.items[i]);
    for (size_t i = 0; i < sync->jobs.count; i++)
        if (sync->jobs.items[i]->request.options[OPTION_DELETE])
            delete_history(writer, &sync->jobs.items[i]->err);
    sync->is_missing = !file_is_directory(writer->path);
    if (sync->should_close)
        close_and_take_signature(sync);
    else if (writer->ingest && ingest_wake_in_ms(writer->ingest) < 0)
        store_shed_cache(ingest_store(writer->ingest)); /* The next build may be days away. */
}
