/* Decides each unit's status: whether its compile counts, and if not, why. */
#pragma once

#include "ingest/step/facts.h"

/* Checks the units that may have changed, attaches new facts to their compiles, and sets every `status`. */
void unit_status_update(struct step_facts *facts);
