/* Static libraries that compile the same sources as a shared one, and could take its objects instead. */
#pragma once

#include "analysis/edit.h"
#include "model/state.h"

/* `times_us` is by unit. Call it before a plan for precompiled headers changes the targets. */
void duplicates_propose(const struct targets *targets, const struct state_entries *units,
                        const int64_t *times_us, struct edit_list *edits);
