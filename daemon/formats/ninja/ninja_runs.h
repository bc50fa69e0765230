/* Works out which run of ninja wrote each line of its log, which nothing in the log says. */
#pragma once

#include "formats/ninja/ninja_log.h"

struct ninja_line {
    const char *output;
    uint32_t output_id; /* Outputs are numbered from 0, in the order they first appear. */
    uint32_t position;  /* In the file. */
    int64_t start_us, end_us, mtime_us;
    uint64_t command_hash;
    int64_t began_us; /* When its run began, to judge by this line. */
    uint32_t run;
};

/* Sets each line's `run`, may reorder the lines, and adds the runs, with their times, to `log`. */
void ninja_runs_assign(struct ninja_log *log, struct ninja_line *lines, size_t count, bool mtime_is_start);
