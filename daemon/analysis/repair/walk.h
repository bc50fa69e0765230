/* Follows a unit's #include lines as the preprocessor did, guided by the order in which its spans begin. */
#pragma once

#include "analysis/include_graph.h"
#include "analysis/repair/evidence.h"

/* The compiler enters or leaves a header. */
struct crossing {
    uint32_t node;
    uint32_t span;  /* The one that began when it entered this header, or NO_INDEX. */
    uint32_t depth; /* 0 for a header that the source includes. */
    bool is_entry;
    int64_t lines; /* About how many it has read since the last crossing. */
};

struct crossings {
    struct crossing *items;
    size_t count, capacity;
};

/* Appends the crossings, which nest, and have one entry for each span, in order. `graph` is linked, has no
 * spans, and has the file of each span. `evidence` may be NULL. False if the input is too tangled to follow.
 */
bool walk_includes(const struct include_graph *graph, const struct header_spans *spans,
                   const struct nesting_evidence *evidence, struct crossings *crossings);
