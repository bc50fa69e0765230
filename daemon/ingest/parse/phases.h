/* Splits a compile's time into its phases. */
#pragma once

#include "formats/trace/trace.h"
#include "model/compile.h"

/* Starts `compile` afresh from the Total records. False when the trace is neither a compile's nor a link's.
 */
bool phases_from_totals(const struct trace *trace, struct compile *compile);
/* Splits the front end. The spans must have been classified. */
void phases_from_spans(const struct trace *trace, struct compile *compile);
