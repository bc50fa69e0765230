/* Repairs the stored header spans of clang 18 and earlier, so that no reader has to. */
#pragma once

#include "ingest/step/units.h"
#include "ingest/totals.h"

/* Repairs the latest compiles that need it, and their part of the running totals. With `awaits_inputs`,
 * leaves those without dependencies for a later call. */
void header_repair_run(struct units *units, struct totals *totals, bool awaits_inputs);
