#include "server/job.h"

#include "commands/handlers.h"

#include <assert.h>

struct job *job_create(const char *line)
{
    struct job *job = memory_zeroed(1, sizeof *job);
    (void)request_decode(&job->request, line, &job->arena, &job->err);
    return job;
}

void job_destroy(struct job *job)
{
    job_clear_result(job);
    client_stream_destroy(job->stream);
    free(job->directories.items);
    free(job->synced.items);
    arena_release(&job->arena);
    free(job);
}

void job_answer(struct job *job, struct ingest *ingest)
{
    assert(!job->is_answered && job->synced.count == job->directories.count);
    struct query query = {.request = &job->request,
                          .reply = &job->reply,
                          .arena = &job->reply.arena,
                          .err = &job->err,
                          .cancelled = &job->is_cancelled,
                          .temp_directory = job->temp_directory,
                          .directories = job->synced.items,
                          .directory_count = job->synced.count,
                          .stream = job->stream,
                          .ingest = ingest,
                          .ends_run = job->open_run != NULL};
    job->is_answered = true;
    if (query_answer(&query)) {
        job->err.code = ERROR_NONE;
        reply_encode(&job->reply, &job->output); /* Here, because a long reply would hold up the loop. */
    }
}

struct slice job_encode_result(struct job *job)
{
    if (job->err.code) {
        job->output.count = 0;
        reply_encode_error(&job->err, &job->output);
    } else if (!job->output.count) {
        reply_encode(&job->reply, &job->output);
    }
    return buffer_slice(&job->output);
}

void job_clear_result(struct job *job)
{
    reply_release(&job->reply);
    free(job->output.items);
    job->output = (struct buffer){0};
    job->synced.count = 0;
    job->err = (struct error){0};
    job->is_answered = false;
}

struct job *jobs_take(struct jobs *jobs, size_t index)
{
    assert(index < jobs->count);
    struct job *job = jobs->items[index];
    memmove(jobs->items + index, jobs->items + index + 1, (--jobs->count - index) * sizeof(struct job *));
    return job;
}
