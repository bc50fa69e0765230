/* The words and punctuation of C or C++ text that has not been preprocessed. Comments and quoted literals are
 * left out. */
#pragma once

#include "buildtally/text.h"

struct token {
    struct slice text; /* A name or a number, or else one character. */
    bool is_word;
    uint32_t line;
    struct slice directive; /* The name of the directive that it is in, such as "ifdef"; else empty. */
    uint32_t position;      /* In that directive, whose name is at 0. */
};

struct tokens {
    const char *text, *at;
    uint32_t line;
    bool is_line_start, is_in_directive;
    struct slice directive; /* As in the last token of a directive. */
    uint32_t position;
};

/* `text` ends with a NUL, and must outlast the tokens. */
struct tokens tokens_begin(const char *text);
bool tokens_next(struct tokens *tokens, struct token *token);
/* The end of the comment, quoted literal or line splice that begins at `at` in `text`; else `at` itself. */
const char *tokens_skip_gap(const char *text, const char *at);
int64_t tokens_count_newlines(const char *at, const char *end);
