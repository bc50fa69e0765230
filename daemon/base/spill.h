/* Bytes that are first all written and then only read. Past a threshold they go to a temporary file, so that
 * the names of a gigabyte trace need not fit in memory. A zeroed spill is empty. */
#pragma once

#include "buildtally/error.h"
#include "buildtally/text.h"

#include <stdio.h>

struct spill {
    struct buffer recent;
    FILE *file;
    size_t spilled;    /* How many bytes come before `recent`. */
    int failure;       /* The errno of a write that failed. */
    const char *bytes; /* All of them, after spill_finish(). */
};

/* Appends `text` and a NUL, and returns where it starts. */
size_t spill_add(struct spill *spill, struct slice text);
bool spill_finish(struct spill *spill, struct error *err);
/* Releases the mapped pages from memory. The bytes stay readable. */
void spill_rest(const struct spill *spill);
/* Empties it, and keeps the memory of `recent`. */
void spill_clear(struct spill *spill);
void spill_release(struct spill *spill);
