/* units and links. */
#pragma once

#include "analysis/unit_totals.h"
#include "commands/listing.h"
#include "commands/selection.h"

/* These take a loaded selection. `pattern` may be NULL. */
bool units_reply(struct query *query, struct selection *selection, enum unit_grouping grouping,
                 const char *pattern, struct row_options rows);
bool links_reply(struct query *query, struct selection *selection, const char *pattern,
                 struct row_options rows);
/* Only the slowest few, with time, share and name. */
void units_top(struct query *query, const struct selection *selection, int64_t limit);
