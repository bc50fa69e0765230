#include "analysis/flame/span_tree.h"

/* clang 9 rounds start and length apart, so its spans can overlap by this much without crossing. */
enum { ROUNDING_US = 1 };

/* One span kind's spans, read one ahead. */
struct stream {
    struct pack_reader reader;
    struct span next;
    uint32_t thread; /* UINT32_MAX after the last span. */
};

/* `taken` is the span that was next until now; it receives the members that follow it. */
static void advance(struct stream *stream, struct span_tree *tree, struct nested_span *taken)
{
    struct span *next = &stream->next;
    while (unpack_span(&stream->reader, next)) {
        if (next->duration_us > 0)
            return;
        if (next->event == EVENT_THREAD)
            stream->thread = (uint32_t)next->start_us;
        if (next->event != EVENT_MEMBER)
            taken = NULL;
        if (taken) {
            VECTOR_PUSH(&tree->members, next->key);
            taken->member_count++;
        }
    }
    stream->thread = UINT32_MAX;
}

static bool comes_before(const struct stream *a, const struct stream *b)
{
    if (a->thread != b->thread)
        return a->thread < b->thread;
    if (a->next.start_us != b->next.start_us)
        return a->next.start_us < b->next.start_us;
    return a->next.duration_us > b->next.duration_us;
}

static bool can_hold(const struct nested_span *outer, const struct nested_span *span)
{
    if (outer->thread != span->thread || outer->end_us <= span->start_us)
        return false;
    if (outer->end_us >= span->end_us)
        return true;
    /* It sticks out. Of a header and any other span, the other one is cut. */
    if ((outer->span_kind == SPAN_HEADER) != (span->span_kind == SPAN_HEADER))
        return outer->span_kind == SPAN_HEADER;
    return outer->end_us > span->start_us + ROUNDING_US;
}

/* The spans that are still open are the last one and its ancestors. */
static struct nested_span *nest(struct span_tree *tree, struct nested_span span)
{
    struct nested_span *spans = tree->spans.items;
    span.parent = (uint32_t)tree->spans.count - 1;
    for (; span.parent && !can_hold(&spans[span.parent], &span); span.parent = spans[span.parent].parent)
        if (spans[span.parent].thread == span.thread)
            spans[span.parent].end_us = min_i64(spans[span.parent].end_us, span.start_us);
    span.end_us = min_i64(span.end_us, spans[span.parent].end_us);
    span.depth = spans[span.parent].depth + 1;
    VECTOR_PUSH(&tree->spans, span);
    return &tree->spans.items[tree->spans.count - 1];
}

static void take_next(struct span_tree *tree, struct stream *stream)
{
    const struct span *next = &stream->next;
    const struct nested_span span = {.start_us = next->start_us,
                                     .end_us = next->start_us + next->duration_us,
                                     .event = next->event,
                                     .key = next->key,
                                     .thread = stream->thread,
                                     .first_member = (uint32_t)tree->members.count,
                                     .span_kind = stream->reader.last.span_kind};
    advance(stream, tree, nest(tree, span));
}

static void work_out_self_times(struct span_tree *tree)
{
    struct nested_span *spans = tree->spans.items;
    for (size_t i = 1; i < tree->spans.count; i++) {
        spans[i].self_us = spans[i].end_us - spans[i].start_us;
        spans[spans[i].parent].self_us -= spans[i].self_us;
    }
    spans[0].self_us = 0;
}

/* Flattened, so that the readers stay in registers. */
__attribute__((flatten)) bool span_tree_read(struct span_tree *tree, const struct packed *packed)
{
    /* Of two spans with the same start and length, the one whose span kind is first here is the outer. */
    static const enum span_kind kinds[] = {SPAN_OTHER, SPAN_HEADER, SPAN_TEMPLATE, SPAN_FUNCTION};
    struct stream streams[COUNT_OF(kinds)];
    tree->spans.count = tree->members.count = 0;
    VECTOR_PUSH(&tree->spans, (struct nested_span){.end_us = INT64_MAX, .span_kind = SPAN_OTHER});
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        streams[i] = (struct stream){.reader = unpack_begin(kinds[i], packed->by_kind[kinds[i]])};
        advance(&streams[i], tree, NULL);
    }
    for (;;) {
        struct stream *first = &streams[0];
        for (size_t i = 1; i < COUNT_OF(streams); i++)
            first = comes_before(&streams[i], first) ? &streams[i] : first;
        if (first->thread == UINT32_MAX)
            break;
        take_next(tree, first);
    }
    work_out_self_times(tree);
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        if (unpack_failed(&streams[i].reader))
            return false;
    return true;
}

/* The innermost span of the main thread that lasts through all the spans from `first_worker` on. */
static uint32_t find_waiter(const struct span_tree *tree, size_t first_worker)
{
    const struct nested_span *spans = tree->spans.items;
    int64_t start_us = INT64_MAX;
    int64_t end_us = 0;
    uint32_t waiter = 0;
    for (size_t i = first_worker; i < tree->spans.count; i++) {
        start_us = min_i64(start_us, spans[i].start_us);
        end_us = max_i64(end_us, spans[i].end_us);
    }
    for (uint32_t i = 1; i < first_worker; i++)
        waiter = spans[i].start_us <= start_us && spans[i].end_us >= end_us ? i : waiter;
    return waiter;
}

void span_tree_join_threads(struct span_tree *tree)
{
    struct nested_span *spans = tree->spans.items;
    size_t first_worker = tree->spans.count;
    int64_t worked_us = 0;
    while (spans[first_worker - 1].thread)
        worked_us += spans[--first_worker].self_us;
    const uint32_t waiter = worked_us ? find_waiter(tree, first_worker) : 0;
    if (!waiter)
        return;
    const double scale = (double)min_i64(spans[waiter].self_us, worked_us) / (double)worked_us;
    for (size_t i = first_worker; i < tree->spans.count; i++) {
        spans[i].self_us = (int64_t)((double)spans[i].self_us * scale);
        spans[i].parent = spans[i].parent ? spans[i].parent : waiter;
        spans[waiter].self_us -= spans[i].self_us;
    }
}

void span_tree_release(struct span_tree *tree)
{
    free(tree->spans.items);
    free(tree->members.items);
    *tree = (struct span_tree){0};
}
