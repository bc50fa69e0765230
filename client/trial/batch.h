/* Compilers that run side by side, and write only to a temporary directory. */
#pragma once

#include "buildtally/error.h"
#include "buildtally/text.h"

#include <signal.h>

/* While one is open, Ctrl-C and its kin are held back until the directory can be removed. */
struct workshop {
    struct arena arena;
    const char *directory;
    char **environment;
    sigset_t held, before;
    int signal; /* The one that stopped the work, or 0. */
};

bool workshop_open(struct workshop *workshop, struct error *err);
/* Removes the directory. If a signal stopped the work, it then ends the program. */
void workshop_close(struct workshop *workshop);

struct compile_job {
    const char *directory;
    struct strings arguments; /* Without an output. */

    /* Set by batch_run(). */
    int64_t cpu_us;
    bool has_read_marker;
    const char *failure; /* Its first error, or NULL. */
};

struct batch {
    struct compile_job *jobs;
    size_t count;
    const char *activity;       /* For the progress line; NULL for none. */
    const char *marker;         /* The name of a file that the compiler may read. */
    struct compile_job *failed; /* The one that ended the batch early, or NULL. */
};

/* Starts the jobs in order, two at a time on each core. CPU time drifts by more than most lines save, but
 * alike for two programs that take turns on one core. A compile that fails is a result: the batch fails only
 * when it is stopped or cannot go on. */
bool batch_run(struct workshop *workshop, struct batch *batch, struct error *err);
