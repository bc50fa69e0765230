/* Steps over the parts of a printed C++ name, in which brackets cannot simply be counted. Each takes text
 * that ends with a NUL, and stops there at the latest. */
#pragma once

#include "buildtally/text.h"

static inline bool syntax_is_word_byte(char c)
{
    return (uint8_t)((c | 0x20) - 'a') < 26 || (uint8_t)(c - '0') < 10 || c == '_' || c == '$' || (c & 0x80);
}

/* Whether `(` stands for a missing name, as in `(anonymous namespace)` and `(lambda at a.cpp:9:19)`. */
bool syntax_is_label(const char *at);
/* Where the path begins in a label that has one, else NULL. */
const char *syntax_label_path(const char *at);
/* The end of `:LINE:COLUMN`, or NULL where there is none. */
const char *syntax_skip_position(const char *at);
/* From just after the word `operator`. Stays where it is if no punctuation follows. */
const char *syntax_skip_operator(const char *at, bool is_in_arguments);
const char *syntax_skip_parentheses(const char *at);
/* From `<` to just after its `>`. */
const char *syntax_skip_arguments(const char *at);
