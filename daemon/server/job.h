/* One request on its way to a reply. A job knows nothing of connections: it reports through callbacks.
 *
 * A job is used by one thread at a time: the loop's, or that of the worker which the loop gave it to. While a
 * worker has it, the loop may only read `request` and set `is_cancelled`. */
#pragma once

#include "commands/query.h"

#include <uv.h>

struct directory;
struct dispatcher;

struct job {
    /* Set by its owner. The callbacks run on the loop. */
    void *owner;
    void (*on_progress)(struct job *job, struct progress progress);
    void (*on_done)(struct job *job);
    struct directory *open_run; /* Where the owner's last `run` request began a run, else NULL. */
    /* NULL unless the request wants a stream. The owner sends nothing itself while a worker has the job. */
    struct client_stream *stream;
    atomic_bool is_cancelled;

    struct arena arena;
    struct request request;

    /* Set by the dispatcher. */
    struct dispatcher *dispatcher;
    const char *temp_directory;
    uv_work_t work;
    VECTOR(struct directory *) directories; /* Those that the request is about. */
    void (*on_synced)(struct job *job);     /* Called by each of them in turn. */

    /* Set by each directory as it syncs. */
    VECTOR(struct watched) synced;
    int32_t database_serial;
    int64_t seen_generation;

    struct reply reply;
    struct error err;
    struct buffer output; /* The reply or the error, encoded. */
    bool is_answered;
};

/* Decodes one line of the protocol. If that is no valid request, the job's error is set. */
struct job *job_create(const char *line);
void job_destroy(struct job *job);

/* Runs the command on the calling thread. `ingest` is NULL unless the command writes. */
void job_answer(struct job *job, struct ingest *ingest);
/* The line to send. It lasts until job_clear_result(). */
struct slice job_encode_result(struct job *job);
/* Frees the result, after which the job can run again. */
void job_clear_result(struct job *job);

static inline bool job_is(const struct job *job, enum command_id command)
{
    return job->request.command == command;
}

struct jobs {
    struct job **items;
    size_t count, capacity;
};

/* Keeps the order of the others. */
struct job *jobs_take(struct jobs *jobs, size_t index);
