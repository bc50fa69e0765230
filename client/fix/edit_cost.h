/* What has to be compiled again after a typical edit. */
#pragma once

#include "fix/tree.h"

/* The commits that changed something that the objects read. Without any, one for each source. `*from_git` is
 * how many are real. The result belongs to `arena`. */
struct commits typical_edits(const struct commits *history, const struct objects *objects, size_t *from_git,
                             struct arena *arena);
/* The mean over the edits, without links. `cpu_us` is that of the clean build that made the objects. */
int64_t edit_cost_us(const struct commits *edits, const struct objects *objects, int64_t cpu_us);
