/* What units are known to depend on. */
#pragma once

#include "buildtally/reply.h"
#include "model/state.h"
#include "store/store.h"

/* Fails, with a hint, if no unit's dependencies are known. Leaves a note if only some units' are. */
bool dependencies_check(const struct state_entries *units, struct reply *reply, struct error *err);
/* Those of `units` that depend on the file. The array belongs to `arena`. */
struct state_entries dependencies_users(struct store *store, const struct state_entries *units, uint32_t file,
                                        struct arena *arena);
