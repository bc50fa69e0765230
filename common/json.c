#include "buildtally/json.h"

#include <inttypes.h>
#include <stdio.h>

cJSON *json_of_text(const char *text)
{
    struct buffer mended = {0};
    const char *pending = text;
    for (const char *at = text; *at;) {
        uint32_t code_point = 0;
        const size_t length = (uint8_t)*at < 0x80 ? 1 : text_decode_utf8(at, &code_point);
        at += length;
        if (!length) {
            buffer_add(&mended, pending, (size_t)(at - pending));
            buffer_add_utf8(&mended, 0xFFFD);
            pending = ++at;
        }
    }
    if (pending == text)
        return cJSON_CreateString(text);
    buffer_add_text(&mended, pending);
    cJSON *json = cJSON_CreateString(buffer_text(&mended));
    free(mended.items);
    return json;
}

cJSON *json_of_integer(int64_t integer)
{
    char digits[sizeof "-9223372036854775808"];
    (void)snprintf(digits, sizeof digits, "%" PRId64, integer);
    return cJSON_CreateRaw(digits);
}

void json_append(struct buffer *out, cJSON *value)
{
    char *text = memory_checked(cJSON_PrintUnformatted(memory_checked(value)));
    buffer_add_text(out, text);
    cJSON_free(text);
    cJSON_Delete(value);
}

/* Nearly all text needs no escapes, and a report has tens of megabytes of it. */
void json_append_text(struct buffer *out, const char *text)
{
    const char *end = text;
    while (end && *end >= ' ' && *end <= '~' && *end != '"' && *end != '\\')
        end++;
    if (!end || *end) {
        json_append(out, text ? json_of_text(text) : cJSON_CreateNull());
        return;
    }
    VECTOR_PUSH(out, '"');
    buffer_add(out, text, (size_t)(end - text));
    VECTOR_PUSH(out, '"');
}

void json_append_integer(struct buffer *out, int64_t integer)
{
    char digits[sizeof "-9223372036854775808"];
    char *const end = digits + sizeof digits;
    char *start = end;
    for (uint64_t left = integer < 0 ? -(uint64_t)integer : (uint64_t)integer; left || start == end;
         left /= 10)
        *--start = (char)('0' + left % 10);
    if (integer < 0)
        *--start = '-';
    buffer_add(out, start, (size_t)(end - start));
}

const char *json_text_of(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));
}

int64_t json_integer_of(const cJSON *object, const char *key)
{
    const cJSON *value = cJSON_GetObjectItemCaseSensitive(object, key);
    if (cJSON_IsRaw(value))
        return strtoll(value->valuestring, NULL, 10);
    return cJSON_IsNumber(value) && value->valuedouble > -9e18 && value->valuedouble < 9e18
               ? (int64_t)value->valuedouble
               : 0;
}
