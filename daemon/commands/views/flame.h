/* Loads a selection into flame graphs, and names their frames. */
#pragma once

#include "analysis/flame/flame.h"
#include "commands/selection.h"

/* As --root spells them. */
extern const char *const flame_root_names[ROOT_COUNT];

struct flame_limits {
    int64_t frames;    /* In each graph, beside the whole and the rests; INT32_MAX for all. */
    size_t name_bytes; /* Longer names are cut. */
};

/* Fills several graphs at once from a loaded selection, and the names that they share. Everything belongs to
 * the query. */
bool flames_make(struct query *query, struct selection *selection, struct flame *flames, size_t count,
                 struct flame_limits limits, struct strings *names);
