/* The builds that `log` and `trend` are about. */
#pragma once

#include "commands/selection.h"

struct build_range {
    struct database *database;
    struct builds builds; /* The listed ones up to --at, or since --since; newest first. */
};

/* Adds a note when there are none. */
bool build_range_find(struct query *query, struct selection_options wanted, struct build_range *range);
