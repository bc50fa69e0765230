#include "server/directory.h"

#include "base/log.h"
#include "base/map.h"
#include "buildtally/file.h"
#include "buildtally/format.h"
#include "server/poll.h"

#include <assert.h>
#include <ctype.h>
#include <inttypes.h>

enum { BURST_MS = 4, FIRST_PROGRESS_MS = 20, PROGRESS_MS = 100, LIVE_UPDATE_MS = 200 };
/* What nobody waits for starts this much later, and leaves the cores to the answers that are under way. */
enum { CHORE_DELAY_MS = 10 };
enum { FIRST_RETRY_MS = 500, LONGEST_RETRY_MS = 60000 };
enum { LONG_SCAN_FILES = 100, NAME_IN_DATABASE_BYTES = 40 };

const char *directory_database_path(const struct directory_host *host, const char *path, struct arena *arena)
{
    char *name = arena_format(arena, "%s-%s", path_base(path_parent(arena, path)), path_base(path));
    for (char *at = name; *at; at++)
        *at = isalnum((unsigned char)*at) || (*at == '-' && at > name) ? *at : '_';
    return arena_format(arena, "%s/%.*s-%016" PRIx64 ".db", host->state_directory, NAME_IN_DATABASE_BYTES,
                        name, digest_text(path).low);
}

struct directory *directory_create(const struct directory_host *host, const char *path)
{
    struct directory *directory = memory_zeroed(1, sizeof *directory);
    directory->host = host;
    directory->path = arena_string(&directory->arena, path);
    writer_init(&directory->writer, directory->path, host->state_directory,
                directory_database_path(host, path, &directory->arena));
    (void)uv_timer_init(host->loop, &directory->timer); /* It only fills in the struct. */
    (void)uv_timer_init(host->loop, &directory->live_timer);
    directory->sync_work.data = directory->warm_up_work.data = directory;
    directory->timer.data = directory->live_timer.data = directory;
    return directory;
}

static void close_poll(struct directory *directory)
{
    poll_close(directory->poll);
    directory->poll = NULL;
}

void directory_shut_down(struct directory *directory)
{
    /* Only a first scan is cancelled, as it can be repeated. A trace that was just read may be gone later. */
    directory->writer.progress.is_cancelled = directory->is_syncing && directory->is_opening;
    directory->is_warm_up_cancelled = true;
    directory->is_shut_down = true;
    directory->is_watched = false;
    close_poll(directory);
    uv_close((uv_handle_t *)&directory->timer, NULL);
    uv_close((uv_handle_t *)&directory->live_timer, NULL);
    directory_request_sync(directory);
}

void directory_destroy(struct directory *directory)
{
    assert(!directory->is_syncing && !directory->is_warming_up);
    assert(!directory->user_count && !directory->subscribers.count);
    writer_release(&directory->writer);
    free(directory->sync.jobs.items);
    free(directory->next_sync.jobs.items);
    free(directory->subscribers.items);
    free(directory->checkout);
    arena_release(&directory->arena);
    free(directory);
}

static void on_live_timer(uv_timer_t *timer)
{
    struct directory *directory = timer->data;
    for (size_t i = directory->subscribers.count; i-- > 0;)
        if (directory->is_watched &&
            directory->subscribers.items[i]->seen_generation != directory->generation)
            directory_sync_for(directory, jobs_take(&directory->subscribers, i));
}

static void start_live_timer(struct directory *directory)
{
    if (!directory->is_shut_down && !uv_is_active((uv_handle_t *)&directory->live_timer))
        uv_timer_start(&directory->live_timer, on_live_timer, LIVE_UPDATE_MS, 0);
}

void directory_subscribe(struct directory *directory, struct job *job)
{
    VECTOR_PUSH(&directory->subscribers, job);
    start_live_timer(directory);
}

bool directory_unsubscribe(struct directory *directory, const struct job *job)
{
    for (size_t i = 0; i < directory->subscribers.count; i++)
        if (directory->subscribers.items[i] == job)
            return jobs_take(&directory->subscribers, i) != NULL;
    return false;
}

static struct progress progress_of(const struct directory *directory)
{
    return (struct progress){directory->writer.progress.done, directory->writer.progress.total};
}

static bool can_skip_sync(const struct directory *directory, const struct job *job, struct progress scan)
{
    if (!job_is(job, COMMAND_STATUS) || !directory->is_syncing || !directory->is_opening ||
        scan.total < LONG_SCAN_FILES)
        return false;
    return directory->sync.jobs.count || sync_has_other_than(&directory->next_sync, COMMAND_STATUS);
}

static void skip_sync(const struct directory *directory, struct job *job, struct progress scan)
{
    VECTOR_PUSH(
        &job->synced,
        (struct watched){.path = directory->path, .readers = directory->writer.readers, .scan = scan});
    job->on_synced(job);
}

static void report_progress(const struct jobs *jobs, struct progress progress)
{
    for (size_t i = 0; i < jobs->count && progress.total; i++)
        jobs->items[i]->on_progress(jobs->items[i], progress);
}

static void on_timer(uv_timer_t *timer)
{
    struct directory *directory = timer->data;
    if (!directory->is_syncing) {
        directory_request_sync(directory);
        return;
    }
    /* A `status` may have arrived before the scan was known to be long. */
    const struct progress scan = progress_of(directory);
    struct jobs *waiting = &directory->next_sync.jobs;
    for (size_t i = waiting->count; i-- > 0;)
        if (can_skip_sync(directory, waiting->items[i], scan))
            skip_sync(directory, jobs_take(waiting, i), scan);
    report_progress(&directory->sync.jobs, scan);
    report_progress(waiting, scan);
}

/* A compile ends in a burst of events, and a sync for each would cost more than reading its trace. */
static void on_file_events(void *directory)
{
    uv_timer_start(&((struct directory *)directory)->timer, on_timer, BURST_MS, 0);
}

/* If the poll cannot be opened, each query still drains the watcher. */
static void poll_for_file_events(struct directory *directory)
{
    const struct watcher *watcher = directory->writer.watcher;
    if (directory->sync.has_opened || !watcher)
        close_poll(directory);
    if (watcher && !directory->poll)
        directory->poll =
            poll_open(directory->host->loop, watcher_descriptor(watcher), on_file_events, directory);
    poll_start(directory->poll);
}

static void mark_used(struct directory *directory)
{
    directory->is_asleep = false;
    directory->woken_us = clock_epoch_us();
}

static void wake_if_changed(struct directory *directory)
{
    if (!directory->is_asleep || !directory->sync.should_close)
        return;
    if (directory->sleep_signature && directory->sleep_signature != directory->sync.signature) {
        mark_used(directory);
        directory->needs_another_sync = true;
    }
    directory->sleep_signature = directory->sync.signature;
}

/* After a failure and while asleep there is no watcher, so only the timer can notice a build. */
static void schedule_retry(struct directory *directory)
{
    const int64_t longer_ms = min_i64(max_i64(2 * directory->retry_ms, FIRST_RETRY_MS), LONGEST_RETRY_MS);
    directory->retry_ms =
        (directory->sync.failure.code || directory->is_asleep) && directory->is_watched ? longer_ms : 0;
    if (directory->retry_ms)
        uv_timer_start(&directory->timer, on_timer, (uint64_t)directory->retry_ms, 0);
}

static void warm_up_on_worker(uv_work_t *work)
{
    struct directory *directory = work->data;
    struct error err = {0};
    if (!readers_warm_up(directory->writer.readers, &directory->is_warm_up_cancelled, &err) &&
        err.code != ERROR_CANCELLED)
        log_line("%s", err.message);
}

static void on_warmed_up(uv_work_t *work, int status)
{
    (void)status;
    ((struct directory *)work->data)->is_warming_up = false;
}

static void warm_up_if_needed(struct directory *directory)
{
    if (directory->needs_warm_up && !directory->is_warming_up && !directory->sync.should_close)
        directory->is_warming_up = uv_queue_work(directory->host->loop, &directory->warm_up_work,
                                                 warm_up_on_worker, on_warmed_up) == 0;
    directory->needs_warm_up = false;
}

static void take_results(struct directory *directory, const struct ingest *ingest)
{
    if (!text_same(ingest_checkout(ingest), directory->checkout)) {
        text_replace(&directory->checkout, ingest_checkout(ingest));
        directory->host->on_checkout_changed(directory->host->context);
    }
    directory->last_built_us = ingest_last_built_us(ingest);
    if (directory->generation != ingest_generation(ingest))
        start_live_timer(directory);
    directory->generation = ingest_generation(ingest);
    directory->needs_warm_up |= directory->sync.has_opened;
    const int64_t wake_ms = directory->needs_warm_up ? 0 : ingest_wake_in_ms(ingest);
    if (wake_ms >= 0)
        uv_timer_start(&directory->timer, on_timer, (uint64_t)max_i64(wake_ms, CHORE_DELAY_MS), 0);
}

static void on_synced(uv_work_t *work, int status)
{
    (void)status;
    struct directory *directory = work->data;
    const struct sync *sync = &directory->sync;
    const bool is_open = directory->writer.ingest && !directory->is_shut_down;
    assert(directory->is_syncing);
    if (!directory->is_shut_down) {
        uv_timer_stop(&directory->timer);
        poll_for_file_events(directory);
        wake_if_changed(directory);
        schedule_retry(directory);
    }
    if (is_open)
        take_results(directory, directory->writer.ingest);
    /* While `is_syncing` holds, no callback can start the next sync and so replace this one. */
    for (size_t i = 0; i < sync->jobs.count; i++) {
        sync->jobs.items[i]->seen_generation = directory->generation;
        sync->jobs.items[i]->on_synced(sync->jobs.items[i]);
    }
    directory->is_syncing = false;
    const bool has_usage_changed =
        sync->has_opened || !directory->is_watched || directory->is_missing != sync->is_missing;
    directory->is_missing = sync->is_missing;
    if (has_usage_changed && !directory->is_shut_down)
        directory->host->on_usage_changed(directory->host->context);
    if (directory->needs_another_sync)
        directory_request_sync(directory);
}

static void sync_on_worker(uv_work_t *work)
{
    sync_run(&((struct directory *)work->data)->sync);
}

void directory_request_sync(struct directory *directory)
{
    directory->needs_another_sync = directory->is_syncing;
    if (directory->is_syncing)
        return;
    free(directory->sync.jobs.items);
    directory->sync = directory->next_sync;
    directory->next_sync = (struct sync){0};
    directory->sync.writer = &directory->writer;
    directory->sync.should_close = !directory->is_watched || directory->is_asleep;
    directory->is_opening = !directory->writer.ingest;
    directory->is_syncing = true;
    poll_stop(directory->poll);
    if (!directory->is_shut_down)
        uv_timer_start(&directory->timer, on_timer, FIRST_PROGRESS_MS, PROGRESS_MS);
    /* It fails only without a callback. */
    (void)uv_queue_work(directory->host->loop, &directory->sync_work, sync_on_worker, on_synced);
    warm_up_if_needed(directory);
}

void directory_sync_for(struct directory *directory, struct job *job)
{
    const struct progress scan = progress_of(directory);
    if (can_skip_sync(directory, job, scan)) {
        skip_sync(directory, job, scan);
        return;
    }
    if (!job_is(job, COMMAND_STATUS))
        mark_used(directory);
    VECTOR_PUSH(&directory->next_sync.jobs, job);
    directory_request_sync(directory);
}

void directory_set_asleep(struct directory *directory, bool is_asleep)
{
    directory->is_asleep = is_asleep;
    directory->sleep_signature = 0;
    directory_request_sync(directory);
}

void directory_report_damage(struct directory *directory, int32_t database_serial)
{
    if (database_serial > directory->next_sync.damaged_serial)
        directory->next_sync.damaged_serial = database_serial;
    directory_request_sync(directory);
}

void directory_abandon_run(struct directory *directory)
{
    directory->next_sync.abandoned_runs++;
    directory_request_sync(directory);
}
