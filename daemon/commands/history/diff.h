/* `diff`, and the comparison that `check` judges. */
#pragma once

#include "analysis/diff/matching.h"
#include "analysis/diff/verdict.h"
#include "commands/selection.h"

/* A zeroed one means `buildtally diff`. */
struct diff_options {
    const char *old, *new; /* REFs, or NULL. */
    struct unit_filter filter;
    int64_t limit; /* Rows of each table; 0 for the defaults. */
    bool has_max_percent, has_max_time;
    double max_percent;
    int64_t max_time_us;
    bool is_check; /* NEW may then be empty, and the caller says what is missing. */
};

/* Its arrays belong to the query. */
struct diff_result {
    struct ref refs[SIDE_COUNT];
    struct selection states[SIDE_COUNT];
    struct matching matching;
    enum verdict verdict;
    struct strings unpriced; /* The names of the units that the verdict leaves out. */
};

struct diff_options diff_options_of(const struct request *request);
/* Both fill the reply. */
bool diff_compare(struct query *query, const struct diff_options *wanted, struct diff_result *result);
bool diff_reply(struct query *query, const struct diff_options *wanted);
