/* Running text, in which `backticks` mark a command or a path. */
#pragma once

#include "draw/canvas.h"

/* Wraps at the canvas's width, but never inside backticks, so that a command can be copied. `column` is where
 * the cursor is, and the indent of later lines. */
void draw_paragraph(const struct canvas *canvas, size_t column, const char *text);
/* The length of the backticked span at `text` with both its backticks, or 0 when none starts there. */
size_t paragraph_span(const char *text);
