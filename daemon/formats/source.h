/* What is kept of a source file's content: a hash, its length and its #include lines. */
#pragma once

#include "model/include_line.h"

/* Never 0. CRLF and LF give the same hash, as git may turn one into the other. Changes `content`. */
int64_t source_hash(struct buffer *content);

/* Appends a line "NUMBER FLAGS SPELLING" for each #include outside comments, literals and `#if 0`, and
 * returns how many lines of code the file has. `text` ends with a NUL. */
int64_t source_list_includes(const char *text, struct buffer *out);

/* Reads the next of those lines and moves past it. */
bool source_next_include(const char **list, struct include_line *include);

/* CMakeLists.txt, meson.build, a Makefile, or something that those read or generate code from. */
bool source_is_configure_input(const char *path);
