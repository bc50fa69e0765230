/* One turn of a directory's writer, on a worker: catch up with the files, then serve the commands that write.
 */
#pragma once

#include "ingest/ingest.h"
#include "server/client.h"

/* What lasts from shift to shift. While one runs, the loop touches only `progress`. */
struct writer {
    const char *path, *state_directory;
    struct library *library;
    struct ingest_progress progress;
    struct ingest *ingest; /* NULL while closed, as after a failure. */
    struct watcher *watcher;
    char *notice; /* For the next client to be told. */
};

struct shift {
    struct writer *writer;
    VECTOR(struct client *) clients;
    bool should_close;
    bool is_damaged; /* A query found it so. */
    int32_t abandoned_runs;

    bool has_scanned; /* It opened the database and a new watcher. */
    struct error failure;
};

void shift_run(struct shift *shift);
void writer_close(struct writer *writer);
