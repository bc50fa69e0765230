#include "formats/trace/tree.h"

/* Clang 9 rounds start and duration separately, so a child can end this long after its parent. */
enum { OVERRUN_US = 1 };

static int64_t end_of(const struct trace_span *span)
{
    return span->start_us + span->duration_us;
}

static bool fits_in(const struct trace_span *child, const struct trace_span *parent)
{
    return child->duration_us <= parent->duration_us && end_of(child) <= end_of(parent) + OVERRUN_US;
}

/* Clang writes a span when it ends, so the subtrees just before it that began no earlier are its children.
 * Leaves each subtree's size in `scratch`. False if the spans are in some other order. */
static bool measure_subtrees(struct trace_span *spans, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t first = i;
        for (; first && spans[first - 1].start_us >= spans[i].start_us; first -= spans[first - 1].scratch)
            if (!fits_in(&spans[first - 1], &spans[i]))
                return false;
        if (first && end_of(&spans[first - 1]) > spans[i].start_us)
            return false;
        spans[i].scratch = (uint32_t)(i - first + 1);
    }
    return true;
}

/* Turns each size into the span's place in pre-order: after its ancestors, and after all that ended before
 * its subtree began. */
static uint32_t assign_places(struct trace_span *spans, size_t count)
{
    uint32_t levels = 0;
    for (size_t i = count; i-- > 0;) {
        const size_t first = i + 1 - spans[i].scratch;
        for (size_t end = i; end > first; end -= spans[end - 1].scratch)
            spans[end - 1].depth = spans[i].depth + 1;
        spans[i].scratch = (uint32_t)first + spans[i].depth;
        levels = spans[i].depth < levels ? levels : spans[i].depth + 1;
    }
    return levels;
}

static void move_to_places(struct trace_span *spans, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        while (spans[i].scratch != i) {
            const struct trace_span displaced = spans[spans[i].scratch];
            spans[spans[i].scratch] = spans[i];
            spans[i] = displaced;
        }
    }
}

/* Of two spans with the same times, the one that was written later is the outer. */
static int compare_outer_first(const void *left, const void *right)
{
    const struct trace_span *a = left;
    const struct trace_span *b = right;
    if (a->start_us != b->start_us)
        return compare_i64(a->start_us, b->start_us);
    if (a->duration_us != b->duration_us)
        return compare_i64(b->duration_us, a->duration_us);
    return compare_i64(b->scratch, a->scratch);
}

/* For a trace whose events another tool has put in an order of its own. */
static uint32_t arrange_by_time(struct trace_tree *tree)
{
    for (size_t i = 0; i < tree->count; i++)
        tree->items[i].scratch = (uint32_t)i;
    VECTOR_SORT(tree, compare_outer_first);

    struct ids open = {0};
    uint32_t levels = 0;
    for (size_t i = 0; i < tree->count; i++) {
        struct trace_span *span = &tree->items[i];
        for (; open.count; open.count--) {
            const struct trace_span *parent = &tree->items[open.items[open.count - 1]];
            if (span->start_us < end_of(parent) && fits_in(span, parent))
                break;
        }
        span->depth = (uint32_t)open.count;
        VECTOR_PUSH(&open, (uint32_t)i);
        levels = span->depth < levels ? levels : span->depth + 1;
    }
    free(open.items);
    return levels;
}

uint32_t tree_arrange(struct trace_tree *tree)
{
    if (!measure_subtrees(tree->items, tree->count))
        return arrange_by_time(tree);
    const uint32_t levels = assign_places(tree->items, tree->count);
    move_to_places(tree->items, tree->count);
    return levels;
}
