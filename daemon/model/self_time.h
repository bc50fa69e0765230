/* Self time: a span's duration without that of the spans directly in it. */
#pragma once

#include "model/pack.h"

#include <assert.h>

struct open_span {
    int64_t self_us; /* So far. */
    uint32_t key;
};

/* The ancestors of the next span, by depth. Zero it, and free `items`. It serves for tree after tree. */
struct open_spans {
    struct open_span *items;
    size_t count, capacity;
};

/* Takes a child's time out of its parent's, and returns how much that was. clang 9 rounds a child up to past
 * its parent's end, so self time stops at 0. */
static inline int64_t self_time_take(int64_t *parent_self_us, int64_t child_us)
{
    const int64_t taken_us = min_i64(child_us, *parent_self_us);
    *parent_self_us -= taken_us;
    return taken_us;
}

struct nesting {
    uint32_t parent;  /* Its key; 0 at the top. */
    int64_t taken_us; /* What the parent's self time loses; at the top, the span's whole duration. */
};

/* Call it for each span in tree order, with any `key` that the caller knows the span by. Then add the span's
 * duration to the self time of `key`, and subtract `taken_us` from that of `parent`. */
static inline struct nesting self_time_enter(struct open_spans *open, const struct span *span, uint32_t key)
{
    assert(span->depth <= open->count);
    VECTOR_RESERVE(open, (size_t)span->depth + 1);
    open->count = (size_t)span->depth + 1;
    open->items[span->depth] = (struct open_span){span->duration_us, key};
    if (!span->depth)
        return (struct nesting){0, span->duration_us};
    struct open_span *parent = &open->items[span->depth - 1];
    return (struct nesting){parent->key, self_time_take(&parent->self_us, span->duration_us)};
}
