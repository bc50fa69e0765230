/* Works out which run of ninja wrote each line of its log, which nothing in the log says. */
#pragma once

#include "formats/ninja/ninja_log.h"

/* Whether a line is of a restat edge, whose mtime is not that of its start or its end. */
enum ninja_restat { RESTAT_MAYBE, RESTAT_NO, RESTAT_YES };

struct ninja_line {
    const char *output;
    uint32_t output_id; /* Outputs are numbered from 0, in the order they first appear. */
    uint32_t position;  /* In the file. */
    int64_t start_us, end_us, mtime_us;
    uint64_t command_hash;
    enum ninja_restat restat;
    /* It compiles or links. In version 5 any other line may have an old mtime: that of a file that it copied,
     * or of its newest input if it is a restat edge that changed nothing. */
    bool writes_output;
    int64_t began_us; /* When its run began, to judge by this line. */
    uint32_t run;
};

/* Sets each line's `run`, may reorder the lines, and adds the runs, with their times, to `log`. */
void ninja_runs_assign(struct ninja_log *log, struct ninja_line *lines, size_t count, bool mtime_is_start);
