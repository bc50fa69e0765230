/* Work on a selection that runs beside the query's own, on another core. */
#pragma once

#include "commands/selection.h"

struct sideline;

/* Gets a query and a selection of its own, and must touch nothing else that the caller does meanwhile. What
 * is in that query's arena lasts only until the work returns. */
typedef bool (*sideline_work)(struct query *query, struct selection *selection, void *context);

/* `selection` is loaded. Where the work cannot have a connection of its own, it is done at once instead. */
struct sideline *sideline_start(struct query *query, const struct selection *selection, sideline_work work,
                                void *context);
/* Waits for the work, and fails if it or its store did. */
bool sideline_finish(struct sideline *sideline, struct error *err);
