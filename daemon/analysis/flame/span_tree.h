/* One compile's spans of all kinds, as one tree in which everything nests. */
#pragma once

#include "model/pack.h"

/* Viewers walk a stack by recursion, so nothing deeper than this is handed to them. */
enum { VIEW_MAX_DEPTH = 128 };

struct nested_span {
    int64_t start_us, end_us, self_us;
    uint32_t event, key;
    uint32_t parent, depth, thread;
    uint32_t first_member, member_count; /* The functions of a call-graph component, in `members`. */
    enum span_kind span_kind;
};

/* A zeroed tree is empty; reading into one again reuses its memory. */
struct span_tree {
    /* Parents come before children. The first is no span: it is the parent of each thread's outermost ones.
     */
    VECTOR(struct nested_span) spans;
    struct ids members;
};

/* Where a parser span crosses a header, the parser span is cut short, so headers keep their whole length.
 * Spans of no length are left out. False if the spans are damaged. */
bool span_tree_read(struct span_tree *tree, const struct packed *packed);
/* Hangs the other threads under the span in which the main thread waited for them, and scales their self
 * times to fit into its own. Afterwards self times add up to wall time, as if there were one thread. */
void span_tree_join_threads(struct span_tree *tree);
void span_tree_release(struct span_tree *tree);
