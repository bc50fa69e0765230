/* What units are known to depend on. */
#pragma once

#include "commands/selection.h"

/* Fails, and says how to get them, unless some unit's are known. Leaves a note if only some are. */
bool dependencies_check(struct query *query, const struct selection *selection, struct error *err);
/* Those of `units` that depend on the file. The array belongs to `arena`. */
struct state_entries dependencies_users(struct store *store, const struct state_entries *units, uint32_t file,
                                        struct arena *arena);
