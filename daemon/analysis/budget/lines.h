/* The lines of code that units read, held against a budget's limits. */
#pragma once

#include "analysis/include_graph.h"
#include "model/budget.h"

struct unit_lines {
    const char *path; /* Of its source, as it is shown. */
    int64_t lines;
    uint32_t unread_file; /* One whose lines are not known, or 0. */
    /* The source's own #include line that alone brings in the most, or NO_DIRECTIVE. */
    uint32_t heaviest;
    int64_t heaviest_lines;
};

struct limit_usage {
    int64_t units;  /* That match. */
    int64_t lines;  /* Their sum, or for LIMIT_EACH the most that one reads. */
    size_t largest; /* The position of that one. */
};

/* Of a linked graph. Only dependencies count, each once, since what a trace shows differs from run to run. */
struct unit_lines unit_lines_of(const struct include_graph *graph, const char *path);
bool limit_covers(const struct line_limit *limit, const char *path);
struct limit_usage limit_usage_of(const struct line_limit *limit, const struct unit_lines *units,
                                  size_t count);
/* Rounds up to three digits, which leaves up to 1% of room, so that not every commit changes the file. */
int64_t limit_for(int64_t lines);
/* Whether any rule needs this unit. Any unit may read a file that `forbid` is about. */
bool budget_covers(const struct budget *budget, const char *path);
