/* Which build to compare with, and whether a change is large enough to count. */
#pragma once

#include "model/build.h"
#include "model/state.h"

enum { DEFAULT_THRESHOLD_US = 50000, DEFAULT_THRESHOLD_PERCENT = 1 };
enum verdict { VERDICT_UNCHANGED, VERDICT_REGRESSED, VERDICT_IMPROVED, VERDICT_UNKNOWN };

/* The larger of `percent` of the old time and `least_us`. */
int64_t verdict_threshold_us(int64_t old_total_us, double percent, int64_t least_us);
/* With the defaults. */
int64_t verdict_usual_threshold_us(int64_t old_total_us);
enum verdict verdict_of(int64_t delta_us, int64_t threshold_us);

/* A build that broke or was interrupted holds half of an edit. */
bool baseline_is_broken(const struct build *old, const struct build *new);
/* Whether two states have the same compiles, from the entries in which they differ. */
bool baseline_is_same(const struct state_entries *old, const struct state_entries *new);
/* Whether a unit that the old build left unbuilt was built later. That is a new unit whose compile failed
 * before clang wrote a trace, and a diff from there would leave its time out. */
bool baseline_lacks_unit(const struct state_entries *changed_by_old,
                         const struct state_entries *changed_since);
