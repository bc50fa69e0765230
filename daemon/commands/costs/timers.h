/* The timing reports that were added by hand, as `add` and `passes` show them. */
#pragma once

#include "commands/listing.h"
#include "commands/selection.h"
#include "model/timer.h"

/* The passes that reports give for a selection. None for one that is narrowed, as a report names no unit. */
struct timers timers_of_selection(struct query *query, const struct selection *selection);
/* The table of `buildtally passes`, with columns for those figures and rows for passes that only they have.
 */
bool timers_rank_passes(struct query *query, struct selection *selection, const struct timers *timers,
                        const char *pattern, struct row_options rows);
/* The table of `buildtally add`. */
bool timers_list(struct query *query, const struct timers *timers, struct row_options rows);
/* The note for a table of passes that has an analysis in it. */
void timers_explain_analyses(struct query *query);
