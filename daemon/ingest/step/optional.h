/* A unit that nobody has asked for does not count as missing: one outside the default build whose target has
 * not been built, or one of a configuration that has not been built while another has. */
#pragma once

#include "ingest/step/units.h"

/* Sets `is_optional` and `is_missing` on every unit. */
void optional_mark(struct units *units);
