/* Files that wait to be read, and the threads that parse and pack them. */
#pragma once

#include "base/index.h"
#include "ingest/parse/trace_file.h"
#include "ingest/progress.h"

struct pending_file {
    const char *path;
    const char *name;        /* That of its unit where it lies elsewhere, else NULL. */
    int64_t known_signature; /* 0 to read it even if it seems unchanged. */
};

/* A zeroed batch is empty. */
struct trace_batch {
    VECTOR(struct pending_file) files;
    struct map by_path;
    struct arena arena;
};

/* Its functions are called from several threads, but never two at once. */
struct trace_sink {
    /* Gets each file that has changed. Returns true, having numbered its names, to have it packed. */
    bool (*parsed)(void *context, struct trace_file *file);
    void (*packed)(void *context, struct trace_file *file);
    bool (*has_failed)(void *context);
    void *context;
};

/* The result lasts until the next file is added. */
struct pending_file *trace_batch_add(struct trace_batch *batch, const char *path, int64_t known_signature);
/* Reads the files on all cores, and empties the batch. */
void trace_batch_run(struct trace_batch *batch, const char *directory, struct trace_sink sink,
                     struct ingest_progress *progress);
void trace_batch_release(struct trace_batch *batch);
