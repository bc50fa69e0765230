/* `diff` and `check`. */
#pragma once

#include "commands/query.h"
#include "model/state.h"

/* A zeroed one means `buildtally diff`. */
struct diff_options {
    const char *old, *new; /* REFs, or NULL. */
    struct unit_filter filter;
    int64_t limit; /* Rows of each table; 0 for the defaults. */
    bool has_max_percent, has_max_time;
    double max_percent;
    int64_t max_time_us;
    bool is_check; /* Also looks for unbuilt edits, and sets the exit status. */
};

bool diff_reply(struct query *query, const struct diff_options *wanted);
