/* Streams of exponential-Golomb numbers. Most fields of a span are small, so this takes about a third less
 * room than whole bytes would, and it decodes without a branch that depends on the data. */
#pragma once

#include "buildtally/text.h"

#include <endian.h>

/* Numbers are below 2^48. Any number under 2^order takes order + 1 bits. */
enum { BITS_WIDEST = 48, BITS_MOST_BYTES = 24 };

/* The caller makes room at `next`: BITS_MOST_BYTES for each number. */
struct bit_writer {
    char *next;
    uint64_t pending;
    uint32_t pending_bits; /* Under 8 between calls. */
};

struct bit_reader {
    const uint8_t *bytes;
    size_t length;
    size_t position; /* In bits. Past the end once anything has gone wrong. */
};

static inline void bits_put_raw(struct bit_writer *writer, uint64_t value, uint32_t width)
{
    const uint64_t pending = writer->pending | value << writer->pending_bits;
    const uint32_t pending_bits = writer->pending_bits + width;
    const uint64_t word = htole64(pending);
    memcpy(writer->next, &word, sizeof word);
    *writer = (struct bit_writer){writer->next + pending_bits / 8, pending >> (pending_bits & ~7U),
                                  pending_bits & 7};
}

/* Writes a run of zeros and a one, which give the number's width, and then the number without its leading
 * one. */
static inline void bits_put(struct bit_writer *writer, uint64_t value, uint32_t order)
{
    const uint64_t shifted = value + (UINT64_C(1) << order);
    const uint32_t width = 63 - (uint32_t)__builtin_clzll(shifted);
    uint32_t zeros = width - order;
    if (__builtin_expect(zeros + width >= 56, 0)) {
        bits_put_raw(writer, 0, zeros);
        zeros = 0;
    }
    bits_put_raw(writer, ((shifted ^ UINT64_C(1) << width) << 1 | 1) << zeros, zeros + 1 + width);
}

/* Pads the last byte with zeros, which cannot be read as a number. */
static inline void bits_finish(struct bit_writer *writer)
{
    bits_put_raw(writer, 0, (8 - writer->pending_bits) & 7);
}

/* At least the next 57 bits; zeros past the end. */
static inline uint64_t bits_peek(const struct bit_reader *reader)
{
    const size_t at = reader->position / 8;
    uint64_t word = 0;
    if (__builtin_expect(at + sizeof word <= reader->length, 1))
        memcpy(&word, reader->bytes + at, sizeof word);
    else if (at < reader->length)
        memcpy(&word, reader->bytes + at, reader->length - at);
    return le64toh(word) >> reader->position % 8;
}

static inline void bits_fail(struct bit_reader *reader)
{
    reader->position = reader->length * 8 + 1;
}

static inline bool bits_failed(const struct bit_reader *reader)
{
    return reader->position > reader->length * 8;
}

static inline bool bits_ended(const struct bit_reader *reader)
{
    return reader->position + 8 > reader->length * 8 && (bits_failed(reader) || bits_peek(reader) == 0);
}

static inline uint64_t bits_get(struct bit_reader *reader, uint32_t order)
{
    uint64_t word = bits_peek(reader);
    const uint32_t zeros = (uint32_t)__builtin_ctzll(word | UINT64_C(1) << (BITS_WIDEST + 1));
    const uint32_t width = zeros + order;
    reader->position += zeros + 1;
    word >>= zeros + 1;
    if (__builtin_expect(zeros + width > 56, 0)) {
        if (width > BITS_WIDEST) {
            bits_fail(reader);
            return 0;
        }
        word = bits_peek(reader);
    }
    reader->position += width;
    return (word & ((UINT64_C(1) << width) - 1)) + (UINT64_C(1) << width) - (UINT64_C(1) << order);
}

/* Zigzag encoding: maps small signed numbers to small unsigned ones. */
static inline uint64_t bits_fold_sign(int64_t value)
{
    return (uint64_t)value << 1 ^ (0 - (uint64_t)(value < 0));
}

static inline int64_t bits_unfold_sign(uint64_t value)
{
    return (int64_t)(value >> 1 ^ (0 - (value & 1)));
}
