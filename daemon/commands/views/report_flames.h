/* The report's flame graphs. */
#pragma once

#include "commands/selection.h"

/* A helper_thread_work, whose context is the `struct blocks` to add to. */
bool report_add_flames(struct query *query, struct selection *selection, void *context);
