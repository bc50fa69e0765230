/* The file that -o names. A regular one is replaced in one step and keeps its permissions, or is left as it
 * was. */
#pragma once

#include "buildtally/error.h"
#include "buildtally/text.h"

/* Zero it and set `destination`. It opens with the first write, and only one may be open at a time. */
struct output {
    const char *destination;
    bool is_open;
    int fd;
    const char *temporary, *path; /* What is written, and what it replaces; NULL for stdout or a device. */
    struct arena arena;
};

bool output_is_stdout(const char *destination);
bool output_write(struct output *output, struct slice bytes, struct error *err);
/* Appends the file at `source`. */
bool output_copy(struct output *output, const char *source, struct error *err);
/* Puts the file in place if `is_whole`, and else discards it and returns false. */
bool output_close(struct output *output, bool is_whole, struct error *err);
/* Those two at once. */
bool output_deliver(const char *source, const char *destination, struct error *err);
