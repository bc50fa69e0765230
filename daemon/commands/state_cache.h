/* The entries of a state with their names. Reading ten thousand takes longer than a whole query should, so
 * those of the current state are cached until the database changes. */
#pragma once

#include "store/compiles.h"

/* Safe on any thread. */
struct state_cache;

struct state_cache *state_cache_create(void);
void state_cache_clear(struct state_cache *state_cache);
void state_cache_destroy(struct state_cache *state_cache);
struct state_entries state_cache_entries(struct state_cache *state_cache, struct store *store,
                                         enum entry_source source, int64_t when, const char *build_prefix,
                                         struct arena *arena);
void state_cache_name_entries(struct state_entries *entries, const char *build_prefix, struct arena *arena);
