/* The temporary directory that holds all that a trial writes. */
#pragma once

#include "buildtally/error.h"
#include "buildtally/text.h"

#include <signal.h>

/* While one is open, signals that end the program are blocked, so that the directory is always removed. */
struct scratch {
    struct arena arena;
    const char *directory;
    sigset_t held, before;
    int signal; /* The one that stopped the work, or 0. */
};

/* Call scratch_close() even on failure. */
bool scratch_open(struct scratch *scratch, struct error *err);
/* Removes the directory. If a signal stopped the work, it then ends the program. */
void scratch_close(struct scratch *scratch);
