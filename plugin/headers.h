/* The tree of inclusions, and the front end's time in each. */
#pragma once

#include "gcc.h"

namespace buildtally
{

/* Follows the preprocessor from here on, and bills lexing to the file that is being read. */
void headers_start();
/* Bills the time from the last bill until `now_ns` to the inclusion that holds `where`, and returns it.
 * UNKNOWN_LOCATION stands for the main file. */
int64_t headers_bill(location_t where, int64_t now_ns);
int64_t headers_billed_until_ns();
/* A header is lexed, parsed and instantiated from at different times. Its span has the sum of those, so
 * its length is real and its start is not. */
void headers_write();
/* After headers_write(): where the own time of the inclusion that holds `where` starts in the trace. */
int64_t headers_own_start_ns(location_t where);

} // namespace buildtally
