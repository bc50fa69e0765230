/* What `diff` says of peak memory. */
#pragma once

#include "commands/history/compare.h"

/* The facts, and a table of the units whose peak clearly changed, if any did. */
void memory_add_changes(struct query *query, const struct comparison *comparison,
                        const struct selection states[SIDE_COUNT], int64_t limit);
