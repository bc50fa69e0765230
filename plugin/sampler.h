/* Runs a function every few milliseconds, wherever the compiler then is. */
#pragma once

#include "gcc.h"

namespace buildtally
{

/* `take_sample` runs in a signal handler. It must not allocate, or write to anything of GCC's. It may meet a
 * structure that is half changed: if it reads a bad address, it is abandoned and the compile goes on.
 * Nothing is sampled where the signal is in use or there is no timer to be had. */
void sampler_start(void (*take_sample)());
/* Leaves all signals as they were. Does nothing unless the sampler runs. */
void sampler_stop();

} // namespace buildtally
