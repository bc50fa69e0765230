/* Why the compiles of the ledger ran. */
#pragma once

#include "commands/selection.h"

/* Adds a table of the edited files that set the selected compiles off. */
void ledger_add_edits(struct query *query, const struct selection *selection, int64_t limit);
