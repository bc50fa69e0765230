/* One line that overwrites itself. Only for a terminal that canvas_is_capable(). */
#pragma once

#include "buildtally/reply.h"
#include "draw/canvas.h"

/* `activity` is such as "reading traces". */
void progress_draw(const struct canvas *canvas, const char *activity, struct progress progress);
void progress_erase(const struct canvas *canvas);
