#include "server/directory.h"

#include "base/log.h"
#include "base/map.h"
#include "buildtally/file.h"
#include "buildtally/format.h"
#include "server/bell.h"
#include "server/dispatch.h"
#include "server/shift.h"
#include "server/watches.h"

#include <ctype.h>
#include <inttypes.h>

enum {
    BURST_MS = 4,
    FIRST_PROGRESS_MS = 20,
    PROGRESS_MS = 100,
    PUSH_MS = 200,
    LONG_SCAN_FILES = 100,
    NAME_IN_DATABASE_BYTES = 40
};
enum { FIRST_RETRY_MS = 500, LONGEST_RETRY_MS = 60000 };

struct directory {
    struct server *server;
    struct arena arena;
    struct writer writer;
    char *checkout;
    int64_t last_built_us, generation, retry_ms;
    int64_t woken_us;  /* When it was last asked about, or seen to change in its sleep. */
    int64_t signature; /* As it fell asleep; 0 until a shift has told. */
    bool is_watched, is_asleep, is_missing;

    struct shift shift, next; /* The one that runs, and what the next one will be asked. */
    uv_work_t work, tidying;
    bool is_working, is_poked, is_tidying, is_cold;
    atomic_bool is_tidying_cancelled;
    struct bell *bell;
    uv_timer_t timer, push_timer;
};

const char *directory_database_path(const struct server *server, const char *path, struct arena *arena)
{
    char *name = arena_format(arena, "%s-%s", path_base(path_parent(arena, path)), path_base(path));
    for (char *at = name; *at; at++)
        *at = isalnum((unsigned char)*at) || (*at == '-' && at > name) ? *at : '_';
    return arena_format(arena, "%s/%.*s-%016" PRIx64 ".db", server->home->state, NAME_IN_DATABASE_BYTES, name,
                        digest_text(path).low);
}

struct directory *directory_create(struct server *server, const char *path, const char *checkout)
{
    struct directory *directory = memory_zeroed(1, sizeof *directory);
    directory->server = server;
    directory->writer.path = arena_string(&directory->arena, path);
    directory->writer.edition = 1;
    directory->writer.environment = environment_of_process(&directory->writer.environment_arena);
    directory->writer.state_directory = server->home->state;
    directory->writer.readers = readers_create(directory_database_path(server, path, &directory->arena));
    text_replace(&directory->checkout, checkout);
    (void)uv_timer_init(&server->loop, &directory->timer); /* It only fills in the struct. */
    (void)uv_timer_init(&server->loop, &directory->push_timer);
    directory->work.data = directory->tidying.data = directory->timer.data = directory->push_timer.data =
        directory;
    return directory;
}

static void remove_bell(struct directory *directory)
{
    bell_close(directory->bell);
    directory->bell = NULL;
}

static void on_timer(uv_timer_t *timer);

/* A compile ends in a burst of events, and waking a worker for each would cost more than reading its trace.
 */
static void on_bell(void *directory)
{
    uv_timer_start(&((struct directory *)directory)->timer, on_timer, BURST_MS, 0);
}

/* Without a bell, each query still drains the watcher. */
static void listen_for_files(struct directory *directory)
{
    const struct watcher *watcher = directory->writer.watcher;
    if (directory->shift.has_scanned || !watcher)
        remove_bell(directory);
    if (watcher && !directory->bell)
        directory->bell =
            bell_open(&directory->server->loop, watcher_descriptor(watcher), on_bell, directory);
    bell_listen(directory->bell);
}

void directory_shut_down(struct directory *directory)
{
    /* A scan can be done again, but a trace that was read a moment ago may be gone by then. */
    directory->writer.progress.is_cancelled = directory->is_working && directory->is_cold;
    directory->is_tidying_cancelled = true;
    remove_bell(directory);
    uv_close((uv_handle_t *)&directory->timer, NULL);
    uv_close((uv_handle_t *)&directory->push_timer, NULL);
    directory->is_watched = false;
    directory_poke(directory);
}

void directory_destroy(struct directory *directory)
{
    writer_close(&directory->writer);
    readers_destroy(directory->writer.readers);
    arena_release(&directory->writer.environment_arena);
    free(directory->writer.notice);
    free(directory->writer.logged);
    free(directory->shift.clients.items);
    free(directory->next.clients.items);
    free(directory->checkout);
    arena_release(&directory->arena);
    free(directory);
}

static void tidy(uv_work_t *work)
{
    struct directory *directory = work->data;
    struct error err = {0};
    if (!readers_warm_up(directory->writer.readers, &directory->is_tidying_cancelled, &err) &&
        err.code != ERROR_CANCELLED)
        log_line("%s", err.message);
}

static void on_tidied(uv_work_t *work, int status)
{
    (void)status;
    ((struct directory *)work->data)->is_tidying = false;
}

static void on_push(uv_timer_t *timer)
{
    struct directory *directory = timer->data;
    const struct server *server = directory->server;
    for (size_t i = 0; i < server->clients.count; i++) {
        struct client *client = server->clients.items[i];
        if (client->phase == CLIENT_SUBSCRIBED && !client->is_gone &&
            client->directories.items[0] == directory && client->seen_generation != directory->generation &&
            directory->is_watched) {
            client->phase = CLIENT_BUSY;
            directory_wait(directory, client);
        }
    }
}

void directory_note_subscriber(struct directory *directory)
{
    if (!directory->server->is_stopping && !uv_is_active((uv_handle_t *)&directory->push_timer))
        uv_timer_start(&directory->push_timer, on_push, PUSH_MS, 0);
}

static struct progress progress_of(const struct directory *directory)
{
    return (struct progress){directory->writer.progress.done, directory->writer.progress.total};
}

/* A `status` that came just before the scan proved long need not wait for it after all. */
static void release_glancers(struct directory *directory)
{
    struct shift *next = &directory->next;
    for (size_t i = next->clients.count; i-- > 0;) {
        struct client *client = next->clients.items[i];
        if (client->request.command == COMMAND_STATUS && directory_is_scanning_for_others(directory)) {
            memmove(&next->clients.items[i], &next->clients.items[i + 1],
                    (--next->clients.count - i) * sizeof(struct client *));
            dispatch_continue(client);
        }
    }
}

static void on_timer(uv_timer_t *timer)
{
    struct directory *directory = timer->data;
    if (!directory->is_working) {
        directory_poke(directory);
        return;
    }
    release_glancers(directory);
    const struct shift *const shifts[] = {&directory->shift, &directory->next};
    for (size_t i = 0; i < COUNT_OF(shifts) && progress_of(directory).total; i++)
        for (size_t j = 0; j < shifts[i]->clients.count; j++)
            client_send_progress(shifts[i]->clients.items[j], progress_of(directory));
}

static void take_results(struct directory *directory)
{
    const struct ingest *ingest = directory->writer.ingest;
    struct error err = {0};
    if (!text_same(ingest_checkout(ingest), directory->checkout)) {
        text_replace(&directory->checkout, ingest_checkout(ingest));
        if (!watches_save(directory->server, &err))
            log_line("%s", err.message);
    }
    directory->last_built_us = ingest_last_built_us(ingest);
    if (directory->generation != ingest_generation(ingest))
        directory_note_subscriber(directory);
    directory->generation = ingest_generation(ingest);
    if (ingest_wake_in_ms(ingest) >= 0)
        uv_timer_start(&directory->timer, on_timer, (uint64_t)ingest_wake_in_ms(ingest), 0);
}

/* A failure closes the watcher, as sleep does, and builds would go unrecorded until somebody asked. */
static void plan_retry(struct directory *directory)
{
    const int64_t longer_ms = min_i64(max_i64(2 * directory->retry_ms, FIRST_RETRY_MS), LONGEST_RETRY_MS);
    directory->retry_ms =
        (directory->shift.failure.code || directory->is_asleep) && directory->is_watched ? longer_ms : 0;
    if (directory->retry_ms)
        uv_timer_start(&directory->timer, on_timer, (uint64_t)directory->retry_ms, 0);
}

static void wake(struct directory *directory)
{
    directory->is_asleep = false;
    directory->woken_us = clock_epoch_us();
}

static void wake_on_change(struct directory *directory)
{
    if (!directory->is_asleep || !directory->shift.should_close)
        return;
    if (directory->signature && directory->signature != directory->shift.signature) {
        wake(directory);
        directory->is_poked = true;
    }
    directory->signature = directory->shift.signature;
}

static void release_clients(struct directory *directory)
{
    for (size_t i = 0; i < directory->shift.clients.count; i++) {
        struct client *client = directory->shift.clients.items[i];
        if (client->request.command == COMMAND_RUN)
            client->running_in = client->running_in || client->err.code ? NULL : directory;
        client->seen_generation = directory->generation;
        dispatch_continue(client);
    }
}

static void on_worked(uv_work_t *work, int status)
{
    (void)status;
    struct directory *directory = work->data;
    const bool is_open = directory->writer.ingest && !directory->server->is_stopping;
    if (!directory->server->is_stopping) {
        uv_timer_stop(&directory->timer);
        listen_for_files(directory);
        wake_on_change(directory);
        plan_retry(directory);
    }
    if (is_open)
        take_results(directory);
    release_clients(directory);
    if (is_open && directory->shift.has_scanned && !directory->is_tidying)
        directory->is_tidying =
            uv_queue_work(&directory->server->loop, &directory->tidying, tidy, on_tidied) == 0;
    directory->is_working = false;
    const bool may_change_ranks = directory->shift.has_scanned || !directory->is_watched ||
                                  directory->is_missing != directory->shift.is_missing;
    directory->is_missing = directory->shift.is_missing;
    if (may_change_ranks && !directory->server->is_stopping)
        watches_limit_awake(directory->server);
    if (directory->is_poked)
        directory_poke(directory);
}

static void run_shift(uv_work_t *work)
{
    shift_run(&((struct directory *)work->data)->shift);
}

void directory_poke(struct directory *directory)
{
    directory->is_poked = directory->is_working;
    if (directory->is_working)
        return;
    struct shift spent = {.clients = directory->shift.clients};
    spent.clients.count = 0;
    directory->shift = directory->next;
    directory->next = spent;
    directory->shift.writer = &directory->writer;
    directory->shift.should_close = !directory->is_watched || directory->is_asleep;
    directory->is_cold = !directory->writer.ingest;
    directory->is_working = true;
    bell_mute(directory->bell);
    if (!directory->server->is_stopping)
        uv_timer_start(&directory->timer, on_timer, FIRST_PROGRESS_MS, PROGRESS_MS);
    /* It fails only without a callback. */
    (void)uv_queue_work(&directory->server->loop, &directory->work, run_shift, on_worked);
}

void directory_wait(struct directory *directory, struct client *client)
{
    if (client->request.command != COMMAND_STATUS)
        wake(directory);
    VECTOR_PUSH(&directory->next.clients, client);
    directory_poke(directory);
}

static bool has_other_than_status(const struct shift *shift)
{
    for (size_t i = 0; i < shift->clients.count; i++)
        if (shift->clients.items[i]->request.command != COMMAND_STATUS)
            return true;
    return false;
}

bool directory_is_scanning_for_others(const struct directory *directory)
{
    const bool has_others = directory->shift.clients.count || has_other_than_status(&directory->next);
    return directory->is_working && directory->is_cold && has_others &&
           progress_of(directory).total >= LONG_SCAN_FILES;
}

struct watched directory_glance(const struct directory *directory)
{
    return (struct watched){
        .path = directory->writer.path, .readers = directory->writer.readers, .scan = progress_of(directory)};
}

int32_t directory_edition(const struct directory *directory)
{
    return directory->writer.edition;
}

void directory_report_damage(struct directory *directory, int32_t edition)
{
    if (edition > directory->next.damaged_edition)
        directory->next.damaged_edition = edition;
    directory_poke(directory);
}

void directory_abandon_run(struct directory *directory)
{
    directory->next.abandoned_runs++;
    directory_poke(directory);
}

const char *directory_path(const struct directory *directory)
{
    return directory->writer.path;
}

const char *directory_checkout(const struct directory *directory)
{
    return directory->checkout;
}

int64_t directory_last_built_us(const struct directory *directory)
{
    return directory->last_built_us;
}

bool directory_is_watched(const struct directory *directory)
{
    return directory->is_watched;
}

void directory_set_watched(struct directory *directory, bool is_watched)
{
    directory->is_watched = is_watched;
}

int64_t directory_last_used_us(const struct directory *directory)
{
    return max_i64(directory->last_built_us, directory->woken_us);
}

bool directory_is_asleep(const struct directory *directory)
{
    return directory->is_asleep;
}

void directory_put_to_sleep(struct directory *directory)
{
    directory->is_asleep = true;
    directory->signature = 0;
    directory_poke(directory);
}

void directory_wake(struct directory *directory)
{
    directory->is_asleep = false;
    directory_poke(directory);
}

bool directory_is_missing(const struct directory *directory)
{
    return directory->is_missing;
}
