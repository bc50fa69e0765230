/* A compile's flags as one line, which is how they are stored: the compiler, and then words between spaces. A
 * word stands in single quotes if it has a space or sets a macro's value, so that its end is known. Paths
 * stay as they are inside the quotes. Database format 1 had no quotes. */
#pragma once

#include "buildtally/text.h"

struct flag {
    const char *text;
    bool is_quoted;
};

struct flags {
    struct flag *items;
    size_t count, capacity;
};

/* Adds a space and the word. An operand, such as a second source, is quoted so that it does not seem to
 * continue the path before it. */
void flags_add_word(struct buffer *line, const char *word, bool is_operand);
/* The end of the word that starts at `at`, after its closing quote if it has one. */
const char *flags_word_end(const char *at, bool *is_quoted);
/* The results belong to `arena`. */
struct flags flags_split(const char *line, struct arena *arena);
/* As format 1 would have stored them. */
const char *flags_without_quotes(const char *line, struct arena *arena);

/* Where the value starts, if the text up to the next space is -DNAME=VALUE in any spelling, or NAME=VALUE. */
const char *flags_find_value(const char *word);
/* Whether the line has a value whose end is not known, as only those of format 1 have. */
bool flags_have_unquoted_value(const char *line);
