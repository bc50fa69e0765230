/* The stretch of history that `log` and `trend` are about. */
#pragma once

#include "commands/ref.h"

struct window {
    struct database *database;
    struct builds builds; /* The listed ones up to --at, or since --since; newest first. */
};

/* Adds a note when there are none. */
bool window_find(struct query *query, struct window *window);
