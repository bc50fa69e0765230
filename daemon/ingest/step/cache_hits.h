/* A compiler cache restores an object without a trace. The unit then keeps the real compile that describes
 * the object best: one that was made from the same files and flags, or else its last. */
#pragma once

#include "ingest/step/facts.h"

/* Sets `is_restored`, and may make an earlier compile the unit's latest again. */
void cache_hits_check(struct step_facts *facts, struct unit *unit);
/* Makes a compile with the inputs and flags of `hit` the unit's latest. False if there is none. */
bool cache_hits_find_compile(struct step_facts *facts, struct unit *unit, struct compile *hit);
