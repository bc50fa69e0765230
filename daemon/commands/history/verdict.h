/* Putting a comparison into words. */
#pragma once

#include "commands/history/compare.h"

enum { DEFAULT_THRESHOLD_US = 50000, DEFAULT_THRESHOLD_PERCENT = 1 };
enum verdict { VERDICT_UNCHANGED, VERDICT_REGRESSED, VERDICT_IMPROVED };

extern const char *const verdict_names[];
extern const char *const cause_names[CAUSE_KIND_COUNT];

/* How large a change must be to count, from --max-percent and --max-time. */
int64_t verdict_threshold_us(int64_t old_total_us, double percent, int64_t least_us);
/* Without those. */
int64_t verdict_usual_threshold_us(int64_t old_total_us);
enum verdict verdict_of(int64_t delta_us, int64_t threshold_us);
/* Such as "`inc/dll.h:12` now includes `<regex>`". */
const char *verdict_describe(const struct cause *cause, struct arena *arena);
