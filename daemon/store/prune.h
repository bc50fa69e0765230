/* Deleting history. */
#pragma once

#include "store/store.h"

struct pruned {
    int64_t compiles;
    int64_t bytes; /* That the file will shrink by, at least. */
};

/* Deletes the builds, and then all that no remaining build or state needs, in the open transaction. */
struct pruned store_prune(struct store *store, const struct ids *builds);
/* The part of that which deletes flags and the details of spans. */
void store_prune_other_names(struct store *store);
/* Rewrites the file without its free room, outside a transaction. Returns by how many bytes it shrank. */
int64_t store_shrink(struct store *store);
