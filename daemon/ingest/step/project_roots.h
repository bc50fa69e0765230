/* Keeps the roots, to which stored paths are relative, in line with the build files and the units' sources.
 */
#pragma once

#include "ingest/step/units.h"

/* Rewrites the stored paths if the new source root changes their keys. */
void project_roots_update(struct units *units);
