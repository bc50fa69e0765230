/* Time by template instance. GCC has no hook for the start of an instantiation, so it comes from samples. */
#pragma once

#include "gcc.h"

namespace buildtally
{

/* Sets memory aside for samples. Without it there can be none. */
bool templates_start();
/* For the sampler. Adds `weight_ns` to the instances that are being instantiated, if there are any.
 * `origin` is the code that asked for the outermost. */
void templates_sample(location_t origin, int64_t weight_ns);
/* Puts each instance within the header that asked for it, so it comes after headers_write(). The counts are
 * the caller's because samples cannot give exact ones. */
void templates_write(int64_t front_end_ns, int64_t class_count, int64_t function_count);

} // namespace buildtally
