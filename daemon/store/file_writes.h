/* When the units' inputs were written. A file's version does not tell that it was only touched. */
#pragma once

#include "model/version.h"
#include "store/store.h"

/* When the oldest build began, or 0. An earlier write explains no recompile, and need not be stored. */
int64_t store_history_began_us(struct store *store);
void store_add_file_write(struct store *store, struct file_write write);
/* Oldest first. They belong to `arena`. */
struct file_writes store_file_writes(struct store *store, struct arena *arena);
void store_prune_file_writes(struct store *store);
