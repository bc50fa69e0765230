/* The last step of a flame graph: a merged tree is put in the order in which it is drawn. */
#pragma once

#include "analysis/flame/flame.h"

/* Names are given as positions in `texts`. */
struct tree_names {
    const char *const *texts;
    const uint32_t *by_node;
    uint32_t of_rests;
};

/* Fills the flame's frames, which belong to `arena`. */
void flame_lay_out(struct flame *flame, const struct stack_tree *tree, const struct tree_names *names,
                   struct arena *arena);
