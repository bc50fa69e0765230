/* The bytes of a trace file, which may be compressed with zstd. */
#pragma once

#include "buildtally/error.h"
#include "buildtally/text.h"

/* Zero it, then set `fd`. */
struct trace_input {
    int fd;
    bool has_begun;
    struct decompressor *decompressor; /* NULL for a plain file. */
};

/* Reads up to `size` bytes, and sets `*count` to how many; 0 at the end. */
bool trace_input_read(struct trace_input *input, char *bytes, size_t size, size_t *count, struct error *err);
/* Leaves the file open. */
void trace_input_release(struct trace_input *input);
