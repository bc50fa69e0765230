#include "model/pack.h"

const char *const event_names[EVENT_FIRST_FREE] = {
    [EVENT_INSTANTIATE_CLASS] = "InstantiateClass",
    [EVENT_INSTANTIATE_FUNCTION] = "InstantiateFunction",
    [EVENT_SOURCE] = "Source",
    [EVENT_MEMBER] = "(member)",
    [EVENT_THREAD] = "(thread)",
};

struct pack_writer pack_begin(enum span_kind kind, struct buffer *out)
{
    out->count = 0;
    VECTOR_PUSH(out, PACK_VERSION);
    return (struct pack_writer){.out = out, .bits.next = out->items + 1, .last.span_kind = kind};
}

static inline void make_room(struct pack_writer *writer)
{
    enum { MOST_FIELDS = 5 };
    const size_t used = (size_t)(writer->bits.next - writer->out->items);
    VECTOR_RESERVE(writer->out, used + (size_t)MOST_FIELDS * BITS_MOST_BYTES);
    writer->bits.next = writer->out->items + used;
}

/* Names are numbered in order of first use, which is much the same in every unit, so a key is coded as a
 * difference. */
static uint64_t step_to(struct pack_context *last, uint32_t key)
{
    const int64_t step = (int64_t)key - last->key;
    last->key = key;
    return bits_fold_sign(step);
}

void pack_span(struct pack_writer *writer, const struct span *span)
{
    make_room(writer);
    /* Local copies, which the compiler can keep in registers while bytes are written. */
    struct bit_writer bits = writer->bits;
    struct pack_context last = writer->last;
    const struct span next = *span;
    const uint32_t closed = last.open - next.depth;
    bits_put(&bits, closed, ORDER_CLOSED);
    if (last.span_kind != SPAN_HEADER)
        bits_put(&bits, next.event - 1, last.span_kind == SPAN_TEMPLATE ? 1 : ORDER_EVENT);
    bits_put(&bits, next.key ? 1 + step_to(&last, next.key) : 0, ORDER_KEY);
    bits_put(&bits, bits_fold_sign(next.start_us - last.start_us - (closed != 0) * last.duration_us),
             ORDER_GAP);
    bits_put(&bits, (uint64_t)next.duration_us, ORDER_DURATION);
    writer->bits = bits;
    writer->last =
        (struct pack_context){last.span_kind, last.key, next.depth + 1, next.start_us, next.duration_us};
}

void pack_id(struct pack_writer *writer, uint32_t id)
{
    make_room(writer);
    bits_put(&writer->bits, step_to(&writer->last, id), ORDER_KEY);
}

void pack_record(struct pack_writer *writer, const struct record *record)
{
    const int64_t largest = (INT64_C(1) << (BITS_WIDEST - 1)) - 1;
    pack_id(writer, record->event);
    bits_put(&writer->bits, (record->is_pass ? 1 : 0) | (record->is_from_spans ? 2 : 0), 1);
    bits_put(&writer->bits, (uint64_t)min_i64(record->duration_us, largest), ORDER_GAP);
    bits_put(&writer->bits, (uint64_t)max_i64(0, min_i64(record->count, largest)), ORDER_COUNT);
}

struct slice pack_end(struct pack_writer *writer)
{
    make_room(writer);
    bits_finish(&writer->bits);
    const size_t length = (size_t)(writer->bits.next - writer->out->items);
    return (struct slice){writer->out->items, length > 1 ? length : 0};
}
