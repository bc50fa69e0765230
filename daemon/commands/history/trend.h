/* `trend`. */
#pragma once

#include "commands/selection.h"

/* A zeroed one means `buildtally trend`. */
struct trend_options {
    const char *name;                   /* A unit, header, template or function; NULL for the project. */
    struct selection_options selection; /* Its `build` is not used. */
    int64_t limit;                      /* Rows; 0 for the default. */
};

bool trend_reply(struct query *query, const struct trend_options *wanted);
