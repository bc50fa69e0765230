/* The stable headers of a unit in the order in which the compiler first reads them, and whether the project's
 * macros configure them. A precompiled header is read before any of those macros is defined. */
#pragma once

#include "analysis/include_graph.h"
#include "analysis/outline.h"

/* Where the project defines a macro. A later one is harder to work around. */
enum macro_origin { MACRO_FROM_NOWHERE, MACRO_FROM_HEADER, MACRO_FROM_SOURCE };

struct inclusion {
    uint32_t file;
    bool is_direct;                 /* A line of the project includes it. */
    enum macro_origin macro_origin; /* Of the macros that it uses and that are defined before it. */
};

struct inclusions {
    struct inclusion *items;
    size_t count, capacity;
};

/* Of the current unit. Replaces the contents of `order`. */
void include_order_find(const struct include_graph *graph, const struct outlines *outlines,
                        struct inclusions *order);
