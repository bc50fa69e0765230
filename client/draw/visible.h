/* Text from a build is untrusted: this makes it harmless to a terminal, and measures it. */
#pragma once

#include "buildtally/text.h"

/* Each escapes control characters, bidirectional overrides and bytes that are not UTF-8. The result is
 * `text` itself when there are none. */
const char *visible_line(struct arena *arena, const char *text);
/* Keeps line feeds and tabs. */
const char *visible_lines(struct arena *arena, const char *text);
/* For JSON on one line; a parser gets the same values as before. */
const char *visible_json(struct arena *arena, const char *json);

struct glyph {
    size_t length; /* In bytes; never 0. */
    size_t width;  /* In columns. */
};

struct glyph visible_glyph(const char *text);
size_t visible_width(struct slice text);
