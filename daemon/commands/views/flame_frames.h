/* The last step of a flame graph: a merged tree gets its names and its order. */
#pragma once

#include "commands/views/flame.h"
#include "commands/views/stack_tree.h"

/* Set the first four fields, and zero the rest. Several graphs can share one. */
struct namer {
    const struct database *database;
    const struct strings *places;
    size_t most_bytes;
    struct arena *arena; /* It gets the names and the frames. */

    struct strings names;
    struct map positions; /* By the whole name, counted from 1. */
};

void flame_frames_fill(struct flame *flame, const struct stack_tree *tree, struct namer *namer);
/* Releases the namer, and returns the names that the frames refer to. */
struct strings namer_finish(struct namer *namer);
