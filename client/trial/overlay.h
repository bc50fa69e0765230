/* A clang VFS overlay, through which the compiler sees files without some of their lines. */
#pragma once

#include "trial/batch.h"

#include <cJSON.h>

struct cut_line {
    const char *path;
    const cJSON *aliases; /* Other paths of the same file. */
    int64_t line;
};

struct cut_lines {
    struct cut_line *items;
    size_t count, capacity;
};

/* A compiler that passes the last cut line's place reads this file, which proves that the overlay worked. */
#define OVERLAY_MARKER "buildtally-cut-here.h"

/* Writes the overlay and its files under `name` in the workshop, and returns its path; NULL on failure. With
 * `spares_last`, the last line stays, for the other side of the comparison. */
const char *overlay_write(struct workshop *workshop, const char *name, const struct cut_lines *cuts,
                          bool spares_last, struct error *err);
