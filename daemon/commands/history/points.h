/* The states that `trend` shows, in the order of their commits, and which each is compared with. */
#pragma once

#include "commands/history/build_range.h"

struct point {
    const struct build *build;
    int64_t first_build;    /* The first that was of its commit. */
    struct point *baseline; /* The nearest of its ancestors; NULL where none is shown. */
    /* Left for the caller. */
    int64_t total_us;
    int64_t delta_us; /* What really changed since the baseline; 0 for nothing beyond noise. */
    const char *cause;
};

struct points {
    struct point *items;
    size_t count, capacity;
};

/* Each commit's last whole state, and the present one; where no commit is known, every build. They come
 * newest first, and belong to the query. */
struct points points_choose(struct query *query, const struct build_range *range, int64_t limit);
