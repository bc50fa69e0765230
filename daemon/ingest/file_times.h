/* When each of many files was last written. No event tells of an edit to a source, so that takes a system
 * call for each, and they are made on all cores. */
#pragma once

#include "base/roots.h"

struct file_time {
    const char *key;
    int64_t written_ns; /* At least 1 for a file that is there, and else 0. */
};

struct file_times {
    struct file_time *items;
    size_t count, capacity;
};

/* Sets the time of each. */
void file_times_read(struct file_times *files, const struct roots *roots);
