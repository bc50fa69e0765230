/* What `show` would say of each unit and of the lists' slowest rows, from one reading of the compiles. */
#pragma once

#include "commands/views/report_lists.h"
#include "commands/views/report_units.h"

/* Makes the lists keep every row that a breakdown names. */
void report_add_breakdowns(struct blocks *blocks, const struct selection *selection,
                           const struct report_units *units, struct report_list lists[LIST_COUNT]);
