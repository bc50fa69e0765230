/* The part of `show` that needs the include graph. */
#pragma once

#include "commands/selection.h"

/* Adds a table of the project's lines through which units include the header, or a note on what that needs.
 */
void show_including_lines(struct query *query, const struct selection *selection, uint32_t header,
                          int64_t limit);
