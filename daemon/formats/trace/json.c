/* The tokenizer's rarer steps. */
#include "formats/trace/json.h"

#include <ctype.h>
#include <math.h>

enum {
    UNICODE_ESCAPE_BYTES = 6, /* A backslash, `u` and four digits. */
    HIGH_SURROGATES = 0xD800,
    LOW_SURROGATES = 0xDC00,
    SURROGATE_BITS = 10,
    FIRST_PAIRED = 0x10000,
    REPLACEMENT_CHARACTER = 0xFFFD,
    MOST_EXACT_DIGITS = 18,
};

static const char escape_letters[] = "\"\\/bfnrt";
static const char escape_meanings[] = "\"\\/\b\f\n\r\t";

const char *json_fail(struct json *json, const char *at, const char *expected)
{
    static const char dead_end[1 + JSON_PADDING];
    if (!json->failed_at) {
        json->failed_at = at;
        json->expected = expected;
    }
    return dead_end;
}

const char *json_skip_escape(struct json *json, const char *at)
{
    if (at[1] != 'u')
        return at[1] && strchr(escape_letters, at[1]) ? at + 2 : json_fail(json, at + 1, "an escape");
    for (int i = 2; i < UNICODE_ESCAPE_BYTES; i++)
        if (!isxdigit((uint8_t)at[i]))
            return json_fail(json, at + i, "a hexadecimal digit");
    return at + UNICODE_ESCAPE_BYTES;
}

static uint32_t escaped_unit(const char *escape)
{
    const char digits[] = {escape[2], escape[3], escape[4], escape[5], '\0'};
    return (uint32_t)strtoul(digits, NULL, 16);
}

static bool is_among(uint32_t unit, uint32_t surrogates)
{
    return unit >> SURROGATE_BITS == surrogates >> SURROGATE_BITS;
}

static const char *add_unicode_escape(struct buffer *out, const char *at)
{
    uint32_t code = escaped_unit(at);
    at += UNICODE_ESCAPE_BYTES;
    if (is_among(code, HIGH_SURROGATES) && text_starts(at, "\\u") &&
        is_among(escaped_unit(at), LOW_SURROGATES)) {
        code =
            FIRST_PAIRED + ((code - HIGH_SURROGATES) << SURROGATE_BITS) + escaped_unit(at) - LOW_SURROGATES;
        at += UNICODE_ESCAPE_BYTES;
    }
    const bool is_usable = code && !is_among(code, HIGH_SURROGATES) && !is_among(code, LOW_SURROGATES);
    buffer_add_utf8(out, is_usable ? code : REPLACEMENT_CHARACTER);
    return at;
}

struct slice json_unescape(struct json *json, struct json_string string)
{
    struct buffer *out = &json->scratch;
    out->count = 0;
    for (const char *at = string.bytes; at < string.bytes + string.length;) {
        if (*at != '\\') {
            const char *stop = json_find_string_stop(at);
            buffer_add(out, at, (size_t)(stop - at));
            at = stop;
        } else if (at[1] == 'u') {
            at = add_unicode_escape(out, at);
        } else {
            VECTOR_PUSH(out, escape_meanings[strchrnul(escape_letters, at[1]) - escape_letters]);
            at += 2;
        }
    }
    return buffer_slice(out);
}

const char *json_any_number(struct json *json, const char *at, int64_t *number)
{
    const char *end = at;
    for (*number = 0; json_is_digit(*end) && end - at < MOST_EXACT_DIGITS; end++)
        *number = *number * 10 + (*end - '0');
    if (end > at && !json_is_digit(*end) && *end != '.' && *end != 'e' && *end != 'E')
        return end;

    end += strspn(end, "+-.0123456789Ee");
    char *parsed_end = NULL;
    const double value = strtod(at, &parsed_end);
    if (end == at || parsed_end != end)
        return json_fail(json, end, "a number");
    *number = llround(fmax(-0x1p62, fmin(value, 0x1p62)));
    return end;
}

static const char *skip_word(struct json *json, const char *at, const char *word)
{
    for (; *word; word++, at++)
        if (*at != *word)
            return json_fail(json, at, "a value");
    return at;
}

static const char *skip_scalar(struct json *json, const char *at)
{
    struct json_string string;
    int64_t number = 0;
    if (*at == '"')
        return json_string(json, at, &string);
    if (*at == '-' || json_is_digit(*at))
        return json_number(json, at, &number);
    return skip_word(json, at, *at == 't' ? "true" : *at == 'f' ? "false" : "null");
}

static const char *skip_key(struct json *json, const char *at)
{
    struct json_string key;
    return json_expect(json, json_string(json, at, &key), ':', "':'");
}

/* Enters arrays and objects until it has passed one scalar or empty value. */
static const char *skip_first_leaf(struct json *json, const char *at, struct buffer *closers)
{
    while (*at == '[' || *at == '{') {
        const char closer = *at == '[' ? ']' : '}';
        at++;
        if (json_take(&at, closer))
            return at;
        VECTOR_PUSH(closers, closer);
        at = closer == '}' ? skip_key(json, at) : at;
    }
    return skip_scalar(json, at);
}

const char *json_skip_value(struct json *json, const char *at)
{
    struct buffer *closers = &json->scratch;
    closers->count = 0;
    at = skip_first_leaf(json, at, closers);
    while (closers->count && !json->failed_at) {
        const char closer = closers->items[closers->count - 1];
        if (json_take(&at, ',')) {
            at = skip_first_leaf(json, closer == '}' ? skip_key(json, at) : at, closers);
        } else {
            at = json_expect(json, at, closer, "',' or a closing bracket");
            closers->count--;
        }
    }
    return at;
}
