/* A sync job, which runs on a worker. It brings a directory's database up to date with the files, and then
 * runs the waiting jobs that write. Nothing else uses the directory's watcher or its write connection. */
#pragma once

#include "ingest/ingest.h"
#include "server/job.h"

/* What lasts from one sync to the next. While one runs, the loop uses only `readers` and the atomic fields.
 */
struct writer {
    const char *path, *state_directory;
    struct readers *readers;
    struct ingest_progress progress;
    struct ingest *ingest; /* NULL while closed, as after a failure. So is `watcher`. */
    struct watcher *watcher;
    struct environment environment; /* The last client's, which is also used for the builds that follow. */
    struct arena environment_arena;
    atomic_int database_serial; /* Starts at 1, and grows just before the database is replaced or deleted. */
    char *notice;               /* For the next reply. */
    char *logged_failure;       /* So that a lasting failure is logged only once. */
};

/* `path` and `state_directory` must outlive the writer. */
void writer_init(struct writer *writer, const char *path, const char *state_directory, const char *database);
void writer_release(struct writer *writer);

struct sync {
    struct writer *writer;
    struct jobs jobs;
    bool should_close;
    int32_t damaged_serial; /* Of a database in which a query found damage; 0 for none. */
    int32_t abandoned_runs;

    /* Results. */
    bool is_missing; /* The directory does not exist. */
    bool has_opened; /* It opened the database and a new watcher, and so scanned the directory. */
    /* Only with `should_close`, and then never 0. It changes when the directory is created or removed, and
     * when ninja builds there. */
    int64_t signature;
    struct error failure;
};

void sync_run(struct sync *sync);
/* Whether any of its jobs has another command. */
bool sync_has_other_than(const struct sync *sync, enum command_id command);
