/* The one unit, header, template or function that a NAME means. */
#pragma once

#include "commands/costs/ranking.h"

struct subject {
    const struct state_entry *unit; /* NULL unless it is a unit; then only `row.name` is set beside it. */
    enum span_kind span_kind;
    enum grouping grouping; /* GROUP_TEMPLATE for a name such as `std::vector<$>`. */
    struct rank_row row;    /* With zeros for one that has no span in the selection. */
};

/* A whole name beats the end of a path, which beats any part of a name; then the slowest wins, with a note.
 */
bool subject_find(struct query *query, struct selection *selection, const char *name,
                  struct subject *subject);
