/* Compilers that run side by side, and write only to the scratch directory. */
#pragma once

#include "trial/scratch.h"

enum { BATCH_WIDEST = 2 };

struct compile_job {
    const char *directory;
    struct strings arguments;   /* Without an output. */
    struct strings environment; /* Changes to this process's environment. */
};

/* Its texts and files last only until the visitor returns. */
struct compile_result {
    const char *output, *depfile;
    const char *failure; /* The first error, or NULL. */
    int64_t cpu_us;
};

/* Gets the results of one group. Returns false to end the batch early. */
typedef bool batch_visitor(void *context, size_t group, const struct compile_result *results);

struct batch {
    const struct compile_job *jobs;
    size_t groups, width; /* Each `width` jobs in a row are a group. */
    const char *activity; /* For the progress line; NULL for none. */
    batch_visitor *visit;
    void *context;
};

/* Starts the groups in order, each pinned to one core. CPU times drift by more than most edits save, but they
 * drift alike for programs that share a core. A failed compile is a normal result: the batch fails only if it
 * is interrupted or cannot go on. */
bool batch_run(struct scratch *scratch, const struct batch *batch, struct error *err);
