/* A rule may rewrite its object after the compile, as objtool, objcopy and strip do. The object is then newer
 * than the trace, and still made by that compile. */
#pragma once

#include "ingest/step/facts.h"

/* If that is what happened, the unit is no longer stale. */
void rewrites_check(struct step_facts *facts, struct unit *unit);
