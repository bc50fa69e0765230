/* Which unit of one state is which of another. */
#pragma once

#include "base/map.h"
#include "commands/selection.h"

/* Returns, for each new unit, the position of its old self counted from 1, or 0; and marks the old ones that
 * have one. The array belongs to `arena`. */
uint32_t *partners_find(const struct selection *old, const struct selection *new, bool *is_matched,
                        struct arena *arena);

/* The units that a state has no figures for, though it should. Release the result with map_release(). */
struct map partners_index_gaps(const struct selection *state);
/* The position in that state's `left_out` of the same unit as `entry`, counted from 1; or 0. */
uint32_t partners_find_gap(const struct map *gaps, const struct state_entry *entry);
