/* Why compiles ran. */
#pragma once

#include "commands/selection.h"

/* Adds a table of the edited files that set the selected compiles off. */
void recompile_table_add(struct query *query, const struct selection *selection, int64_t limit);
