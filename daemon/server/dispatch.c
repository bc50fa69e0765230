#include "server/dispatch.h"

#include "buildtally/format.h"
#include "server/choose.h"
#include "server/unwatch.h"

#include <assert.h>
#include <malloc.h>

/* Well under the size of the thread pool, so that queries which never end cannot take it all. */
enum { MOST_OPEN_ENDED = 8 };
enum { LONG_QUERY_US = 50000 };

/* It may run for as long as its client likes. */
static bool is_open_ended(const struct job *job)
{
    return job_is(job, COMMAND_SQL) || job->stream;
}

static struct directory *first_directory(const struct job *job)
{
    return job->directories.count ? job->directories.items[0] : NULL;
}

static void finish(struct job *job)
{
    const bool used_database = job->is_answered && (commands[job->request.command].flags & COMMAND_SYNC);
    struct directory *directory = used_database ? first_directory(job) : NULL;
    if (directory && directory->writer.database_serial != job->database_serial) {
        /* The query may have read the new database before that was filled. */
        error_set(&job->err, ERROR_DATABASE, "the database was replaced while the query ran");
        error_hint(&job->err, "ask once more");
    } else if (directory && job->err.code == ERROR_DAMAGED_DATABASE) {
        directory_report_damage(directory, job->database_serial);
        error_hint(&job->err, "it is being set aside, and the traces read again: ask once more");
    }
    job->on_done(job);
}

static void answer_on_worker(uv_work_t *work)
{
    const int64_t began_us = clock_steady_us();
    job_answer(work->data, NULL);
    /* Otherwise this thread's heap would keep what a long query freed, while the next query grows another. */
    if (clock_steady_us() - began_us > LONG_QUERY_US)
        (void)malloc_trim(0);
}

static void queue_for_worker(struct job *job);

static void on_answered(uv_work_t *work, int status)
{
    (void)status;
    struct job *job = work->data;
    struct dispatcher *dispatcher = job->dispatcher;
    if (is_open_ended(job)) {
        assert(dispatcher->open_ended_count > 0);
        dispatcher->open_ended_count--;
        if (dispatcher->waiting.count)
            queue_for_worker(jobs_take(&dispatcher->waiting, 0));
    }
    finish(job);
}

static void queue_for_worker(struct job *job)
{
    struct dispatcher *dispatcher = job->dispatcher;
    if (is_open_ended(job) && dispatcher->open_ended_count >= MOST_OPEN_ENDED) {
        VECTOR_PUSH(&dispatcher->waiting, job);
        return;
    }
    dispatcher->open_ended_count += is_open_ended(job);
    job->work.data = job;
    /* It fails only without a callback. */
    (void)uv_queue_work(dispatcher->watches->host.loop, &job->work, answer_on_worker, on_answered);
}

static void take_next_step(struct job *job)
{
    const bool has_ended = job->err.code || job->is_answered || job->is_cancelled;
    if (!has_ended && job->synced.count < job->directories.count)
        directory_sync_for(job->directories.items[job->synced.count], job);
    else if (has_ended || job_is(job, COMMAND_UNWATCH) || job_is(job, COMMAND_STOP))
        finish(job);
    else
        queue_for_worker(job);
}

void dispatch_start(struct dispatcher *dispatcher, struct job *job)
{
    job->dispatcher = dispatcher;
    job->temp_directory = dispatcher->temp_directory;
    job->on_synced = take_next_step;
    if (job->err.code) {
        finish(job);
        return;
    }
    if (job_is(job, COMMAND_STOP))
        reply_say(&job->reply, BLOCK_TEXT, "Stopped the daemon. Its watches resume with the next command.");
    else if (job_is(job, COMMAND_UNWATCH))
        unwatch_directories(dispatcher->watches, job);
    else
        choose_directories(dispatcher->watches, job);
    if (first_directory(job))
        first_directory(job)->user_count++;
    take_next_step(job);
}

bool dispatch_subscribe(struct job *job)
{
    const bool is_live = job_is(job, COMMAND_LIVE) && first_directory(job);
    if (is_live)
        directory_subscribe(first_directory(job), job);
    return is_live;
}

void dispatch_cancel(struct job *job)
{
    job->is_cancelled = true;
    if (first_directory(job) && directory_unsubscribe(first_directory(job), job))
        job->on_done(job);
}

void dispatch_release(struct job *job)
{
    if (!job)
        return;
    if (first_directory(job))
        first_directory(job)->user_count--;
    job_destroy(job);
}
