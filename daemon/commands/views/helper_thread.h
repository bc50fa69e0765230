/* Work on a selection that runs beside the query's own, on another core. */
#pragma once

#include "commands/selection.h"

struct helper_thread;

/* Gets a query and a selection of its own, and must touch nothing else that the caller does meanwhile. What
 * is in that query's arena lasts only until the work returns. */
typedef bool (*helper_thread_work)(struct query *query, struct selection *selection, void *context);

/* `selection` is loaded. Where the work cannot have a connection of its own, it is done at once instead. */
struct helper_thread *helper_thread_start(struct query *query, const struct selection *selection,
                                          helper_thread_work work, void *context);
/* Waits for the work, and fails if it or its store did. */
bool helper_thread_finish(struct helper_thread *helper, struct error *err);
