#include "tally/pack.h"

const char *const event_names[EVENT_FIRST_FREE] = {
    [EVENT_INSTANTIATE_CLASS] = "InstantiateClass",
    [EVENT_INSTANTIATE_FUNCTION] = "InstantiateFunction",
    [EVENT_SOURCE] = "Source",
    [EVENT_MEMBER] = "(member)",
    [EVENT_THREAD] = "(thread)",
};

struct pack_writer pack_begin(enum family family, struct buffer *out)
{
    out->count = 0;
    VECTOR_PUSH(out, PACK_VERSION);
    return (struct pack_writer){.bits.out = out, .last.family = family};
}

/* Names are numbered as they are first met, and units meet them in much the same order. */
static uint64_t step_to(struct pack_context *last, uint32_t key)
{
    const int64_t step = (int64_t)key - last->key;
    last->key = key;
    return bits_fold_sign(step);
}

void pack_span(struct pack_writer *writer, const struct span *span)
{
    struct bit_writer *bits = &writer->bits;
    struct pack_context *last = &writer->last;
    const uint32_t closed = last->open - span->depth;
    bits_put(bits, closed, ORDER_CLOSED);
    if (last->family != FAMILY_HEADER)
        bits_put(bits, span->event - 1, last->family == FAMILY_TEMPLATE ? 1 : ORDER_EVENT);
    bits_put(bits, span->key ? 1 + step_to(last, span->key) : 0, ORDER_KEY);
    bits_put(bits, bits_fold_sign(span->start_us - last->start_us - (closed ? last->duration_us : 0)),
             ORDER_GAP);
    bits_put(bits, (uint64_t)span->duration_us, ORDER_DURATION);
    last->open = span->depth + 1;
    last->start_us = span->start_us;
    last->duration_us = span->duration_us;
}

void pack_id(struct pack_writer *writer, uint32_t id)
{
    bits_put(&writer->bits, step_to(&writer->last, id), ORDER_KEY);
}

void pack_record(struct pack_writer *writer, const struct record *record)
{
    const int64_t largest = (INT64_C(1) << (BITS_WIDEST - 1)) - 1;
    pack_id(writer, record->event);
    bits_put(&writer->bits, record->is_pass, 1);
    bits_put(&writer->bits, (uint64_t)min_i64(record->duration_us, largest), ORDER_GAP);
    bits_put(&writer->bits, (uint64_t)max_i64(0, min_i64(record->count, largest)), ORDER_COUNT);
}

struct slice pack_end(struct pack_writer *writer)
{
    bits_finish(&writer->bits);
    const struct buffer *out = writer->bits.out;
    return (struct slice){out->items, out->count > 1 ? out->count : 0};
}

struct pack_reader unpack_begin(enum family family, struct slice value)
{
    struct pack_reader reader = {.bits = {(const uint8_t *)value.bytes, value.length, value.length ? 8 : 0},
                                 .last.family = family};
    if (value.length && value.bytes[0] != PACK_VERSION)
        bits_fail(&reader.bits);
    return reader;
}

bool unpack_record(struct pack_reader *reader, struct record *record)
{
    if (!unpack_id(reader, &record->event))
        return false;
    record->is_pass = bits_get(&reader->bits, 1) != 0;
    record->duration_us = (int64_t)bits_get(&reader->bits, ORDER_GAP);
    record->count = (int64_t)bits_get(&reader->bits, ORDER_COUNT);
    return !unpack_failed(reader);
}
