/* Runs the analysis in analysis/diff/ on two selections, loading one pair of compiles at a time. */
#pragma once

#include "analysis/diff/comparison.h"
#include "analysis/diff/matching.h"
#include "commands/history/pair_loader.h"
#include "commands/selection.h"

/* The result belongs to `arena`. */
struct matching compare_match_units(const struct selection states[SIDE_COUNT], struct arena *arena);
/* The loader has the two states' databases. Release the result with comparison_release(). */
struct comparison compare_units(struct pair_loader *loader, const struct matching *matching,
                                struct arena *arena);
/* What a change from this state is a share of: the sum of compile_cost_us(). */
int64_t compare_cost_us(const struct selection *state);
