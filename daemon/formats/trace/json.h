/* A pull tokenizer for JSON that lies in memory, ends with a NUL and is followed by JSON_PADDING readable
 * bytes. Each step takes a position and returns the next. A step that fails notes why and returns a sentinel
 * position, at which every later step fails too, so a caller checks once after many steps. */
#pragma once

#include "buildtally/text.h"

#if defined(__SSE2__)
#include <emmintrin.h>
#elif defined(__ARM_NEON) && !defined(__ARM_BIG_ENDIAN)
#include <arm_neon.h>
#endif

#define JSON_STEP __attribute__((always_inline)) static inline

enum { JSON_PADDING = 32 };

/* A zeroed one is ready. */
struct json {
    const char *failed_at; /* The first byte that made no sense, or NULL. */
    const char *expected;  /* What should have been there. */
    struct buffer scratch;
};

/* What stands between two quotes. */
struct json_string {
    const char *bytes;
    uint32_t length;
    bool has_escapes;
};

__attribute__((cold)) const char *json_fail(struct json *json, const char *at, const char *expected);
const char *json_skip_escape(struct json *json, const char *at);
/* Any number, rounded, and held within 2^62 of zero. */
const char *json_any_number(struct json *json, const char *at, int64_t *number);
const char *json_skip_value(struct json *json, const char *at);
struct slice json_unescape(struct json *json, struct json_string string);

/* Eight bytes, the first one lowest. */
JSON_STEP uint64_t json_word(const char *at)
{
    uint64_t word = 0;
    memcpy(&word, at, sizeof word);
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap64(word) : word;
}

JSON_STEP bool json_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

JSON_STEP const char *json_skip_space(const char *at)
{
    while (__builtin_expect((uint8_t)*at <= ' ', 0) &&
           (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'))
        at++;
    return at;
}

/* Moves past `mark` and the white space around it, if it comes next. */
JSON_STEP bool json_take(const char **at, char mark)
{
    if (__builtin_expect(**at != mark, 0)) {
        *at = json_skip_space(*at);
        if (**at != mark)
            return false;
    }
    *at = json_skip_space(*at + 1);
    return true;
}

JSON_STEP const char *json_expect(struct json *json, const char *at, char mark, const char *expected)
{
    return json_take(&at, mark) ? at : json_fail(json, at, expected);
}

/* The next quote, backslash or NUL. */
JSON_STEP const char *json_find_string_stop(const char *at)
{
#if defined(__SSE2__)
    for (;; at += sizeof(__m128i)) {
        const __m128i bytes = _mm_loadu_si128((const void *)at);
        const __m128i marks = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')),
                                           _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')));
        const int stops = _mm_movemask_epi8(_mm_or_si128(marks, _mm_cmpeq_epi8(bytes, _mm_setzero_si128())));
        if (stops)
            return at + __builtin_ctz((unsigned)stops);
    }
#elif defined(__ARM_NEON) && !defined(__ARM_BIG_ENDIAN)
    for (;; at += sizeof(uint8x16_t)) {
        const uint8x16_t bytes = vld1q_u8((const uint8_t *)at);
        const uint8x16_t marks =
            vorrq_u8(vceqq_u8(bytes, vdupq_n_u8('"')), vceqq_u8(bytes, vdupq_n_u8('\\')));
        const uint16x8_t pairs = vreinterpretq_u16_u8(vorrq_u8(marks, vceqq_u8(bytes, vdupq_n_u8(0))));
        const uint64_t nibbles = vget_lane_u64(vreinterpret_u64_u8(vshrn_n_u16(pairs, 4)), 0);
        if (nibbles)
            return at + __builtin_ctzll(nibbles) / 4;
    }
#else
    return at + strcspn(at, "\"\\");
#endif
}

JSON_STEP const char *json_string(struct json *json, const char *at, struct json_string *string)
{
    if (*at != '"') {
        *string = (struct json_string){.bytes = at};
        return json_fail(json, at, "a string");
    }
    *string = (struct json_string){.bytes = at + 1};
    for (at = json_find_string_stop(at + 1); *at != '"';
         at = json_find_string_stop(json_skip_escape(json, at))) {
        if (!*at)
            return json_fail(json, at, "the end of a string");
        string->has_escapes = true;
    }
    string->length = (uint32_t)(at - string->bytes);
    return at + 1;
}

/* The unescaped string, which never holds a NUL. Valid until the tokenizer is next used. */
JSON_STEP struct slice json_text(struct json *json, struct json_string string)
{
    return string.has_escapes ? json_unescape(json, string) : (struct slice){string.bytes, string.length};
}

/* Up to eight plain digits are converted at once, without a branch on how many there are. */
JSON_STEP const char *json_number(struct json *json, const char *at, int64_t *number)
{
    const uint64_t each_byte = UINT64_C(0x0101010101010101);
    uint64_t digits = json_word(at) ^ '0' * each_byte;
    const uint64_t others = (digits | (digits + (0x7F - 9) * each_byte)) & 0x80 * each_byte;
    const int count = others ? __builtin_ctzll(others) / 8 : 8;
    if (__builtin_expect(!count || (at[count] != ',' && at[count] != '}'), 0))
        return json_any_number(json, at, number);
    digits <<= 64 - 8 * count;
    digits = (digits * 10 + (digits >> 8)) & UINT64_C(0x00FF00FF00FF00FF);
    digits = (digits * 100 + (digits >> 16)) & UINT64_C(0x0000FFFF0000FFFF);
    *number = (uint32_t)(digits * 10000 + (digits >> 32));
    return at + count;
}
