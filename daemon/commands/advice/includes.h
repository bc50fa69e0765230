/* The part of `show` that needs the include graph. */
#pragma once

#include "commands/selection.h"

/* Adds a table of the project's lines through which units include the header, or a note on what that needs.
 */
void show_including_lines(struct query *query, const struct selection *selection, uint32_t header,
                          int64_t limit);

struct header_query {
    uint32_t header;
    struct query *query; /* Its reply gets the table. */
};

/* The same for several headers, with one reading of the units' include graphs. The first reply must
 * outlast the others. */
void show_including_lines_of_each(const struct selection *selection, const struct header_query *headers,
                                  size_t count, int64_t limit);
