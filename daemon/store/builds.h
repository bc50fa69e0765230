/* Builds and their labels. */
#pragma once

#include "model/build.h"
#include "store/store.h"

/* Stores a new build and sets its id, when that is 0; else updates it. */
void store_put_build(struct store *store, struct build *build);
/* Up to `limit` builds, or all when that is negative, from `newest` backwards. They belong to `arena`. */
struct builds store_builds(struct store *store, int64_t newest, int64_t limit, struct arena *arena);
/* The newest build up to `newest`; zeroed when there is none. */
struct build store_latest_build(struct store *store, int64_t newest, struct arena *arena);

void store_put_label(struct store *store, const char *name, int64_t build);
struct labels store_labels(struct store *store, struct arena *arena);
