/* A stream, and what may be drawn on it. Write errors stay in the stream for its owner to check. */
#pragma once

#include "buildtally/text.h"

#include <stdio.h>

struct canvas {
    FILE *stream;
    size_t width; /* In columns; 0 where lines may be of any length. */
    bool colour;
    bool unicode;
};

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_ACCENT };

/* Detects its abilities from the terminal, the environment and the locale. */
struct canvas canvas_of(FILE *stream);
/* Whether the stream is a terminal that understands escape sequences. */
bool canvas_is_capable(FILE *stream);

void canvas_put(const struct canvas *canvas, const char *text);
void canvas_put_slice(const struct canvas *canvas, struct slice text);
__attribute__((format(printf, 2, 3))) void canvas_format(const struct canvas *canvas, const char *format,
                                                         ...);
void canvas_repeat(const struct canvas *canvas, const char *text, size_t count);
/* Styles add up until STYLE_PLAIN. */
void canvas_style(const struct canvas *canvas, enum style style);
void canvas_put_styled(const struct canvas *canvas, enum style style, const char *text);
const char *canvas_ellipsis(const struct canvas *canvas);
/* A bar that fills `fraction` of `width` columns. */
const char *canvas_bar(const struct canvas *canvas, double fraction, size_t width, struct arena *arena);
