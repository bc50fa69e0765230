/* `show`'s table of the lines that set off instantiations. */
#pragma once

#include "analysis/breakdown.h"
#include "commands/costs/subject.h"

/* For a template, the lines that set it off; for a header of the project, its own lines. `units` are the
 * subject's times by position in the selection. Adds nothing where no line is known. */
void set_off_at_add(struct query *query, const struct selection *selection, const struct subject *subject,
                    const struct time_rows *units, int64_t limit);
