#include "server/shift.h"

#include "base/log.h"
#include "buildtally/file.h"
#include "formats/build_tree.h"
#include "server/dispatch.h"

void writer_close(struct writer *writer)
{
    readers_drop_connections(writer->readers);
    watcher_close(writer->watcher);
    ingest_close(writer->ingest);
    writer->watcher = NULL;
    writer->ingest = NULL;
}

static bool set_aside(struct writer *writer, struct error *err)
{
    struct arena arena = {0};
    writer->edition++;
    if (writer->ingest)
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
    writer->edition++;
    writer_close(writer);
    readers_clear_cache(writer->readers);
    readers_lock_file(writer->readers);
    (void)store_delete(readers_path(writer->readers), err);
    readers_unlock_file(writer->readers);
}

static enum ingest_need need_of(const struct client *client)
{
    const struct request *request = &client->request;
    const bool names_state = request->options[OPTION_AT] || request->options[OPTION_BUILD];
    return names_state || (commands[request->command].flags & COMMAND_HISTORY) ? NEED_HISTORY : NEED_STATE;
}

static void take_environment(struct shift *shift)
{
    struct writer *writer = shift->writer;
    if (shift->clients.count) {
        const struct request *last = &shift->clients.items[shift->clients.count - 1]->request;
        arena_release(&writer->environment_arena);
        writer->environment = environment_copy(last->environment.variables, &writer->environment_arena);
    }
    if (shift->clients.count || shift->has_scanned)
        ingest_set_environment(writer->ingest, writer->environment);
}

static bool catch_up(struct shift *shift, struct error *err)
{
    struct writer *writer = shift->writer;
    if (writer->ingest && shift->clients.count && store_has_moved(ingest_store(writer->ingest))) {
        writer->edition++;
        writer_close(writer);
    }
    if (!writer->ingest) {
        readers_lock_file(writer->readers);
        writer->ingest = ingest_open(writer->path, readers_path(writer->readers), &writer->progress, err);
        readers_unlock_file(writer->readers);
        if (!writer->ingest)
            return false;
        writer->watcher =
            watcher_open(writer->path, writer->state_directory, ingest_listener(writer->ingest));
        shift->has_scanned = true;
    }
    take_environment(shift);
    enum ingest_need need = shift->should_close ? NEED_STATE : NEED_NOTHING;
    for (size_t i = 0; i < shift->clients.count; i++) {
        struct client *client = shift->clients.items[i];
        const char *root = client->request.options[OPTION_SOURCE_ROOT];
        need = need_of(client) > need ? need_of(client) : need;
        if (root)
            (void)ingest_choose_source_root(
                writer->ingest, request_path(&client->request, root, &client->arena), &client->err);
    }
    ingest_check_tool(writer->ingest);
    watcher_drain(writer->watcher, need != NEED_NOTHING);
    bool ok = ingest_update(writer->ingest, need, err);
    for (; ok && shift->abandoned_runs > 0; shift->abandoned_runs--)
        ok = ingest_end_run(writer->ingest, true, err);
    return ok;
}

static void serve(struct shift *shift, struct client *client)
{
    struct writer *writer = shift->writer;
    const enum command_id command = client->request.command;
    client->edition = writer->edition;
    if (client->err.code)
        return;
    if (shift->failure.code && command != COMMAND_STATUS && command != COMMAND_UNWATCH) {
        client->err = shift->failure;
        return;
    }
    VECTOR_PUSH(
        &client->synced,
        (struct watched){.path = writer->path,
                         .readers = writer->readers,
                         .failure = shift->failure.code ? arena_string(&client->arena, shift->failure.message)
                                                        : NULL,
                         .is_asleep = shift->should_close,
                         .rescan_reason = writer->watcher ? watcher_scan_reason(writer->watcher) : NULL});
    if (writer->notice)
        reply_say(&client->reply, BLOCK_NOTE, "%s", writer->notice);
    text_replace(&writer->notice, NULL);
    if (!writer->ingest || !(commands[command].flags & COMMAND_WRITES))
        return;
    dispatch_answer(client, writer->ingest);
    /* What the ingest holds in memory may now be ahead of the database. */
    if (client->err.code == ERROR_DATABASE || client->err.code == ERROR_DAMAGED_DATABASE) {
        shift->failure = client->err;
        writer_close(writer);
    }
}

/* A question can arrive together with `unwatch`, and a `run` can end after it. */
static bool needs_writer(const struct shift *shift)
{
    for (size_t i = 0; i < shift->clients.count; i++)
        if (shift->clients.items[i]->request.command != COMMAND_UNWATCH)
            return true;
    return !shift->should_close || shift->writer->ingest;
}

static void log_outcome(struct writer *writer, const struct error *err)
{
    const char *failure = err->code ? err->message : NULL;
    if (err->code == ERROR_CANCELLED || text_same(failure, writer->logged))
        return;
    if (failure)
        log_line("cannot follow '%s': %s", writer->path, failure);
    else if (writer->ingest)
        log_line("following '%s' again", writer->path);
    text_replace(&writer->logged, failure);
}

static void leave(struct shift *shift)
{
    struct writer *writer = shift->writer;
    const bool was_open = writer->ingest != NULL;
    shift->signature = build_tree_signature(writer->path, (const char *const[]){".", NINJA_LOG, NULL}) | 1;
    writer_close(writer);
    if (was_open)
        readers_clear_cache(writer->readers);
}

void shift_run(struct shift *shift)
{
    struct writer *writer = shift->writer;
    struct error *err = &shift->failure;
    bool ok = (shift->damaged_edition != writer->edition || set_aside(writer, err)) &&
              (!needs_writer(shift) || catch_up(shift, err));
    if (!ok && err->code == ERROR_DAMAGED_DATABASE)
        ok = set_aside(writer, err) && catch_up(shift, err);
    if (ok)
        err->code = ERROR_NONE;
    else
        writer_close(writer);
    log_outcome(writer, err);
    writer->progress.total = 0;
    for (size_t i = 0; i < shift->clients.count; i++)
        serve(shift, shift->clients.items[i]);
    for (size_t i = 0; i < shift->clients.count; i++)
        if (shift->clients.items[i]->request.options[OPTION_DELETE])
            delete_history(writer, &shift->clients.items[i]->err);
    shift->is_missing = !file_is_directory(writer->path);
    if (shift->should_close)
        leave(shift);
    else if (writer->ingest && ingest_wake_in_ms(writer->ingest) < 0)
        store_shed_cache(ingest_store(writer->ingest)); /* The next build may be days away. */
}
