/* The builds that `trend` shows, in the order of their commits, and which each is compared with. */
#pragma once

#include "analysis/diff/comparison.h"
#include "model/build.h"

struct trend_row {
    const struct build *build;
    int64_t first_build;        /* The first that was of its commit. */
    struct trend_row *baseline; /* The nearest of its ancestors; NULL where none is shown. */
    int64_t total_us;
    int64_t delta_us; /* Set by the caller: the real change since the baseline, or 0 for none beyond noise. */
    struct cause cause; /* The largest, where there is such a change. */
};

/* Newest first. */
struct trend_rows {
    struct trend_row *items;
    size_t count, capacity;
};

struct commit_parent {
    const char *commit, *parent; /* Its first parent, or NULL. */
};

struct commit_parents {
    struct commit_parent *items;
    size_t count, capacity;
};

/* The present state and each commit's last whole one; where no commit is known, every whole build. `builds`
 * come newest first, and the result belongs to `arena`. */
struct trend_rows trend_choose_rows(const struct builds *builds, int64_t limit, struct arena *arena);
/* Puts the rows of `commits` in that order, since an old commit may have been built late, as when bisecting.
 * Other rows keep their places. */
void trend_order_rows(struct trend_rows *rows, const struct strings *commits, struct arena *arena);
/* Where `parents` lead to no row, the baseline is the row before on the same branch. Failing that, it is the
 * row before, but only if no parents are known at all. */
void trend_find_baselines(struct trend_rows *rows, const struct commit_parents *parents);
/* Whether a change in one unit, header, template or function is more than noise. */
bool trend_is_real_change(const struct comparison *comparison, int64_t old_us, int64_t change_us);
