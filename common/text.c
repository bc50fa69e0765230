#include "buildtally/text.h"

#include <stdarg.h>
#include <stdio.h>

bool text_ends(const char *text, const char *suffix)
{
    const size_t length = strlen(text);
    const size_t suffix_length = strlen(suffix);
    return length >= suffix_length && memcmp(text + length - suffix_length, suffix, suffix_length) == 0;
}

bool text_ends_any(const char *text, const char *const *suffixes)
{
    while (*suffixes && !text_ends(text, *suffixes))
        suffixes++;
    return *suffixes != NULL;
}

bool text_is_any(const char *text, const char *const *choices)
{
    while (*choices && strcmp(text, *choices) != 0)
        choices++;
    return *choices != NULL;
}

bool text_same(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

const char *text_skip_bom(const char *text)
{
    return text_starts(text, "\xEF\xBB\xBF") ? text + 3 : text;
}

char *text_next_line(char **rest)
{
    char *line = *rest;
    if (!*line)
        return NULL;
    char *end = strchrnul(line, '\n');
    *rest = *end ? end + 1 : end;
    if (end > line && end[-1] == '\r')
        end--;
    *end = '\0';
    return line;
}

size_t text_decode_utf8(const char *text, uint32_t *code_point)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t lead = (uint8_t)text[0];
    *code_point = lead;
    if (lead < 0x80)
        return 1;
    if (lead < 0xC0 || lead > 0xF4)
        return 0;
    const size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    uint32_t value = lead & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if (((uint8_t)text[i] & 0xC0) != 0x80)
            return 0;
        value = value << 6 | ((uint8_t)text[i] & 0x3FU);
    }
    *code_point = value;
    return value < smallest[length] || value > 0x10FFFF || (value >= 0xD800 && value < 0xE000) ? 0 : length;
}

const char *text_for_shell(const char *text, struct arena *arena)
{
    struct buffer quoted = {0};
    if (!text[strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./+-:")])
        return text;
    buffer_add_text(&quoted, "'");
    for (; *text; text++)
        buffer_add(&quoted, *text == '\'' ? "'\\''" : text, *text == '\'' ? strlen("'\\''") : 1);
    buffer_add_text(&quoted, "'");
    return arena_adopt(arena, buffer_text(&quoted));
}

const char *text_replace_all(const char *text, const char *old, const char *replacement, struct arena *arena)
{
    struct buffer out = {0};
    const char *rest = text;
    for (const char *found = NULL; (found = strstr(rest, old)); rest = found + strlen(old))
        buffer_format(&out, "%.*s%s", (int)(found - rest), rest, replacement);
    if (rest == text)
        return text;
    buffer_add_text(&out, rest);
    return arena_adopt(arena, buffer_text(&out));
}

void text_replace(char **owned, const char *text)
{
    char *copy = text ? memory_checked(strdup(text)) : NULL;
    free(*owned);
    *owned = copy;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool strings_contain(const struct strings *strings, const char *text)
{
    for (size_t i = 0; i < strings->count; i++)
        if (text_same(strings->items[i], text))
            return true;
    return false;
}

void strings_sort(struct strings *strings)
{
    VECTOR_SORT(strings, compare_texts);
}

void buffer_add(struct buffer *buffer, const void *bytes, size_t length)
{
    VECTOR_RESERVE(buffer, buffer->count + length + 1);
    if (length)
        memcpy(buffer->items + buffer->count, bytes, length);
    buffer->count += length;
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

void buffer_add_utf8(struct buffer *buffer, uint32_t code_point)
{
    static const uint32_t lead_marks[] = {0, 0xC0, 0xE0, 0xF0};
    uint32_t trailing = code_point < 0x80 ? 0 : code_point < 0x800 ? 1 : code_point < 0x10000 ? 2 : 3;
    VECTOR_PUSH(buffer, (char)(lead_marks[trailing] | code_point >> 6 * trailing));
    while (trailing-- > 0)
        VECTOR_PUSH(buffer, (char)(0x80 | (code_point >> 6 * trailing & 0x3F)));
}

void buffer_format(struct buffer *buffer, const char *format, ...)
{
    struct arena arena = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_add_text(buffer, arena_vformat(&arena, format, arguments));
    va_end(arguments);
    arena_release(&arena);
}

char *buffer_text(struct buffer *buffer)
{
    VECTOR_RESERVE(buffer, buffer->count + 1);
    buffer->items[buffer->count] = '\0';
    return buffer->items;
}
