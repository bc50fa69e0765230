/* Deleting history. */
#pragma once

#include "store/store.h"

struct pruned {
    int64_t compiles;
    int64_t bytes; /* The file will shrink by at least this. */
};

/* Deletes the builds, and then everything that no remaining build or state needs, in the open transaction. */
struct pruned store_prune(struct store *store, const struct ids *builds);
/* The step of store_prune() that deletes unused flags and span details. */
void store_prune_other_names(struct store *store);
/* Rewrites the file without its free room, outside a transaction. Returns by how many bytes it shrank. */
int64_t store_shrink(struct store *store);
