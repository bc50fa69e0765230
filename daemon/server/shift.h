/* One turn of a directory's writer, on a worker: catch up with the files, then serve those who wait. */
#pragma once

#include "ingest/ingest.h"
#include "server/client.h"

/* What lasts from shift to shift. While one runs, the loop touches only `progress` and `edition`. */
struct writer {
    const char *path, *state_directory;
    struct readers *readers;
    struct ingest_progress progress;
    struct ingest *ingest; /* NULL while closed, as after a failure. */
    struct watcher *watcher;
    /* That of the last client, which also serves for the builds that follow. */
    struct environment environment;
    struct arena environment_arena;
    atomic_int edition; /* Counts the databases that have stood at its path, from 1. */
    char *notice;       /* For the next client to be told. */
    char *logged;       /* The failure that it is in, which the log gets only once. */
};

struct shift {
    struct writer *writer;
    VECTOR(struct client *) clients;
    bool should_close;
    int32_t damaged_edition; /* As a query found; 0 for none. */
    int32_t abandoned_runs;

    bool is_missing;  /* The directory does not exist. */
    bool has_scanned; /* It opened the database and a new watcher. */
    int64_t
        signature; /* After `should_close`: changes when the directory comes, goes or is built in by ninja. */
    struct error failure;
};

void shift_run(struct shift *shift);
void writer_close(struct writer *writer);
