/* Matches a unit to the output of its step: from its compile command, or else from the name of its trace. */
#pragma once

#include "ingest/step/units.h"

/* Sets `output`, `output_ns` and `is_dropped`, and the source and target where the build files name them. */
void unit_check_output(struct units *units, struct unit *unit);
/* At the end of a run. What it has left of its outputs is what its steps made, as when a rule strips its
 * object. */
void units_settle_outputs(struct units *units);
/* Of the commands that all write this trace, the unit of the one that wrote it last; NULL if it is not
 * shared. */
struct unit *unit_of_shared_trace(struct units *units, const char *trace, int64_t trace_ns);
