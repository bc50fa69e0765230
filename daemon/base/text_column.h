/* A list of strings that only grows, kept in compressed blocks. C++ names shrink about tenfold, so a million
 * of them can stay in memory and be searched in tens of milliseconds. */
#pragma once

#include "buildtally/text.h"

struct text_block {
    uint32_t first; /* The position of its first string. */
    size_t plain_size, size;
    char *bytes;
};

/* A zeroed column is empty. */
struct text_column {
    VECTOR(struct text_block) blocks;
    struct buffer open; /* The strings after the last block, each ended by a NUL. */
    uint32_t first_open, count;
};

/* `text` ends with a NUL, and lasts for the visit. */
typedef void (*text_visitor)(void *context, uint32_t position, struct slice text);

/* Appends at position `count`. `text` must hold no NUL. */
void text_column_add(struct text_column *column, struct slice text);
/* Visits the given positions, which are in rising order, or all of them for NULL. Of those, it visits only
 * the strings that contain `part`, unless that is NULL. */
void text_column_visit(const struct text_column *column, const struct ids *positions, const char *part,
                       text_visitor visit, void *context);
void text_column_release(struct text_column *column);
