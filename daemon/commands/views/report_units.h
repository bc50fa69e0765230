/* The report's lists of units and links, and of their directories and targets. */
#pragma once

#include "commands/selection.h"
#include "commands/views/report_blocks.h"

/* The compiles that one row of `units` or `links` adds up. */
struct report_unit {
    struct state_entries compiles;
};

/* The rows of `units`, and then those of `links`. A position here is the key that the page knows a unit by.
 */
struct report_units {
    struct report_unit *items;
    size_t count, capacity;
};

/* The result belongs to the query. */
struct report_units report_add_units(struct blocks *blocks, struct query *query, struct selection *selection);
