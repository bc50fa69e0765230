/* The packed forms of spans, records and sets. docs/schema.md gives the layout. */
#pragma once

#include "model/bits.h"
#include "model/compile.h"

/* The first byte of each value that is not empty. */
enum { PACK_VERSION = 1 };

/* Event names with fixed numbers in every database. */
enum event {
    EVENT_INSTANTIATE_CLASS = 1,
    EVENT_INSTANTIATE_FUNCTION,
    EVENT_SOURCE,
    EVENT_MEMBER, /* Zero length. Names one function of its parent, a call-graph component. */
    EVENT_THREAD, /* Zero length, at depth 0. Later spans ran on thread number `start_us`. */
    EVENT_FIRST_FREE
};

extern const char *const event_names[EVENT_FIRST_FREE];

/* The spans of one kind come in pre-order, and `depth` counts only ancestors of the same kind. */
struct span {
    int64_t start_us, duration_us;
    uint32_t event; /* A SPAN_PASS name. */
    uint32_t key;   /* A name of the span's own kind, or 0. */
    uint32_t depth;
};

/* A `Total NAME` record, or the same figures summed from RunPass spans. */
struct record {
    uint32_t event;
    bool is_pass, is_from_spans;
    int64_t duration_us, count;
};

/* The previous values, from which the next item is delta-coded. */
struct pack_context {
    enum span_kind span_kind;
    uint32_t key, open; /* `open` is the depth that a child of the last span would have. */
    int64_t start_us, duration_us;
};

struct pack_writer {
    struct buffer *out;
    struct bit_writer bits;
    struct pack_context last;
};

struct pack_reader {
    struct bit_reader bits;
    struct pack_context last;
};

/* Empties `out`. Sets ignore the span kind. */
struct pack_writer pack_begin(enum span_kind kind, struct buffer *out);
void pack_span(struct pack_writer *writer, const struct span *span);
void pack_record(struct pack_writer *writer, const struct record *record);
void pack_id(struct pack_writer *writer, uint32_t id);
struct slice pack_end(struct pack_writer *writer);

static inline struct pack_reader unpack_begin(enum span_kind kind, struct slice value);
/* These return false at the end and on damage; unpack_failed() tells which. */
static inline bool unpack_record(struct pack_reader *reader, struct record *record);
static inline bool unpack_id(struct pack_reader *reader, uint32_t *id);
static inline bool unpack_span(struct pack_reader *reader, struct span *span);

static inline bool unpack_failed(const struct pack_reader *reader)
{
    return bits_failed(&reader->bits);
}

/* The orders of the exponential-Golomb codes, chosen from the values in real traces. */
enum {
    ORDER_CLOSED = 0,
    ORDER_EVENT = 4,
    ORDER_KEY = 2,
    ORDER_GAP = 6,
    ORDER_DURATION = 10,
    ORDER_COUNT = 4
};

static inline bool unpack_id(struct pack_reader *reader, uint32_t *id)
{
    if (bits_ended(&reader->bits))
        return false;
    *id = reader->last.key += (uint32_t)bits_unfold_sign(bits_get(&reader->bits, ORDER_KEY));
    return !unpack_failed(reader);
}

static inline __attribute__((always_inline)) bool unpack_span(struct pack_reader *reader, struct span *span)
{
    struct bit_reader *bits = &reader->bits;
    struct pack_context *last = &reader->last;
    if (bits_ended(bits))
        return false;
    const uint64_t closed = bits_get(bits, ORDER_CLOSED);
    const uint32_t event =
        last->span_kind == SPAN_HEADER
            ? 0
            : 1 + (uint32_t)bits_get(bits, last->span_kind == SPAN_TEMPLATE ? 1 : ORDER_EVENT);
    const uint64_t key = bits_get(bits, ORDER_KEY);
    span->key = key ? last->key + (uint32_t)bits_unfold_sign(key - 1) : 0;
    /* Source spans always have a key, so a span without one is a thread marker. */
    span->event = event ? event : key ? EVENT_SOURCE : EVENT_THREAD;
    const int64_t gap_us = bits_unfold_sign(bits_get(bits, ORDER_GAP));
    span->start_us =
        (int64_t)((uint64_t)last->start_us + (uint64_t)((closed != 0) * last->duration_us + gap_us));
    span->duration_us = (int64_t)bits_get(bits, ORDER_DURATION);
    span->depth = last->open - (uint32_t)closed;
    if (closed > last->open)
        bits_fail(bits);
    *last = (struct pack_context){last->span_kind, key ? span->key : last->key, span->depth + 1,
                                  span->start_us, span->duration_us};
    return !unpack_failed(reader);
}

static inline struct pack_reader unpack_begin(enum span_kind kind, struct slice value)
{
    struct pack_reader reader = {.bits = {(const uint8_t *)value.bytes, value.length, value.length ? 8 : 0},
                                 .last.span_kind = kind};
    if (value.length && value.bytes[0] != PACK_VERSION)
        bits_fail(&reader.bits);
    return reader;
}

static inline bool unpack_record(struct pack_reader *reader, struct record *record)
{
    if (!unpack_id(reader, &record->event))
        return false;
    const uint64_t flags = bits_get(&reader->bits, 1);
    record->is_pass = flags & 1;
    record->is_from_spans = flags & 2;
    record->duration_us = (int64_t)bits_get(&reader->bits, ORDER_GAP);
    record->count = (int64_t)bits_get(&reader->bits, ORDER_COUNT);
    return !unpack_failed(reader);
}
