/* Finds the units that an edit has not reached, as after a build of only some targets. */
#pragma once

#include "ingest/step/facts.h"
#include "store/versions.h"

/* Sets `has_old_inputs` on every unit, and returns whether that changed any. An edit after `began_us`, when
 * the build began, counts only once some compile has read it. The stored state must be up to date. */
bool old_inputs_mark(struct step_facts *facts, const struct version_uses *uses, int64_t began_us);
