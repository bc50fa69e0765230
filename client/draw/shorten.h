/* Shortens text to a width, keeping its most distinctive parts. Takes linear time. */
#pragma once

#include "buildtally/reply.h"

struct limit {
    size_t width; /* In columns; at least that of the ellipsis. */
    const char *ellipsis;
};

/* A name loses its template arguments, innermost first, then its parameters, then its middle. A path loses
 * its middle, and any other text its end. */
const char *shorten(struct arena *arena, const char *text, enum column_type type, struct limit limit);
