/* The stable headers of a unit in the order in which the compiler first reads them, and whether the project's
 * macros configure them. A precompiled header is read before any of those macros is defined. */
#pragma once

#include "commands/advice/include_graph.h"
#include "commands/advice/outlines.h"

enum configurer { CONFIGURER_NONE, CONFIGURER_HEADER, CONFIGURER_SOURCE };

struct inclusion {
    uint32_t file;
    bool is_direct;             /* A line of the project includes it. */
    enum configurer configurer; /* Where a macro that it uses is defined before it. */
};

struct inclusions {
    struct inclusion *items;
    size_t count, capacity;
};

/* Of the loaded unit. Replaces the contents of `order`. */
void include_order_find(const struct include_graph *graph, const struct outlines *outlines,
                        struct inclusions *order);
