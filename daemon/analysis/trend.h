/* The builds that `trend` shows, which are those of one line of history. */
#pragma once

#include "analysis/diff/comparison.h"
#include "model/build.h"

struct trend_row {
    const struct build *build;
    int64_t first_build; /* The first that was of its commit. */

    /* Set by the caller. */
    int64_t total_us;
    int64_t cost_us;    /* Of the whole state, on the clock of a comparison. */
    int64_t delta_us;   /* The real change since the next older row, or 0 for none beyond noise. */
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

/* The present state first, and each commit's last whole one; where no commit is known, every whole build.
 * `builds` come newest first, and the result belongs to `arena`. */
struct trend_rows trend_choose_rows(const struct builds *builds, struct arena *arena);
/* Keeps the first row and its ancestors by first parents, up to `limit` rows; on a detached HEAD, as when
 * bisecting, its descendants too. Where no `parents` are known, a row follows the one that was built before
 * it, on the same branch if there is any. */
void trend_follow_line(struct trend_rows *rows, const struct commit_parents *parents, int64_t limit,
                       struct arena *arena);
/* Whether a change in one unit, header, template or function is more than noise. */
bool trend_is_real_change(const struct comparison *comparison, int64_t old_us, int64_t change_us);
