/* Tables of units. */
#pragma once

#include "query/selection.h"

/* The table of `buildtally units`, with all its rows and in no order. `by` and `pattern` may be NULL. */
struct table *units_table(struct query *query, const struct selection *selection, const char *by,
                          const char *pattern, const char *key);
/* Only the slowest few, with time, share and name. */
void units_brief(struct query *query, const struct selection *selection, int64_t limit, const char *key,
                 const char *title);
