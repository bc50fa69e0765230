/* From the parts of a comparison to the causes that are shown. */
#pragma once

#include "analysis/diff/parts.h"

struct causes {
    struct cause *items;
    size_t count, capacity;
};

/* Of parts that have their `delta_us`, and whose details have their names. The causes come largest first, and
 * add up to what the parts do. Free their `items`. */
struct causes causes_of_parts(struct parts *sums, struct arena *arena);
