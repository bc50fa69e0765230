/* A table in aligned columns. */
#pragma once

#include "buildtally/reply.h"
#include "draw/canvas.h"

/* Without its title. */
void draw_table(const struct canvas *canvas, const struct table *table);
