/* Byte strings. */
#pragma once

#include "buildtally/memory.h"

/* Bytes that belong to someone else and need not end in a NUL. */
struct slice {
    const char *bytes;
    size_t length;
};

/* Growing bytes. A zeroed buffer is empty; release one with free(buffer.items). */
struct buffer {
    char *items;
    size_t count, capacity;
};

struct strings {
    const char **items;
    size_t count, capacity;
};

static inline struct slice slice_of(const char *text)
{
    return (struct slice){text, strlen(text)};
}

static inline bool slice_is(struct slice slice, const char *text)
{
    return slice.length == strlen(text) && memcmp(slice.bytes, text, slice.length) == 0;
}

static inline bool slice_starts(struct slice slice, const char *prefix)
{
    return slice.length >= strlen(prefix) && memcmp(slice.bytes, prefix, strlen(prefix)) == 0;
}

static inline bool text_starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* A list for text_ends_any() and text_is_any(). */
#define ANY_OF(...) ((const char *const[]){__VA_ARGS__, NULL})

bool text_ends(const char *text, const char *suffix);
/* `suffixes` and `choices` end with NULL. */
bool text_ends_any(const char *text, const char *const *suffixes);
bool text_is_any(const char *text, const char *const *choices);
/* strcmp() == 0, where NULL equals only NULL. */
bool text_same(const char *a, const char *b);
const char *text_skip_bom(const char *text);
/* Ends the line at `*rest` in place, without its LF or CRLF, and moves past it. NULL after the last. */
char *text_next_line(char **rest);
/* The length of the valid UTF-8 character at `text`, or 0. */
size_t text_decode_utf8(const char *text, uint32_t *code_point);
/* As one word of a command line: in quotes, where it needs them. */
const char *text_for_shell(const char *text, struct arena *arena);
/* It is `text` itself where `old` does not occur. */
const char *text_replace_all(const char *text, const char *old, const char *replacement, struct arena *arena);
/* Replaces `*owned` with a copy of `text`, which may be NULL, and frees the old string. */
void text_replace(char **owned, const char *text);

void strings_sort(struct strings *strings);
bool strings_contain(const struct strings *strings, const char *text);

void buffer_add(struct buffer *buffer, const void *bytes, size_t length);
void buffer_add_text(struct buffer *buffer, const char *text);
void buffer_add_utf8(struct buffer *buffer, uint32_t code_point);
__attribute__((format(printf, 2, 3))) void buffer_format(struct buffer *buffer, const char *format, ...);
/* The contents, ended with a NUL. Valid until the buffer changes. */
char *buffer_text(struct buffer *buffer);

static inline struct slice buffer_slice(struct buffer *buffer)
{
    return (struct slice){buffer_text(buffer), buffer->count};
}
