/* All times are nanoseconds of CPU time since the compiler started, so a busy machine adds little to them. */
#pragma once

#include "gcc.h"

namespace buildtally
{

inline int64_t clock_read_ns(clockid_t clock)
{
    timespec now = {};
    (void)clock_gettime(clock, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* Safe in a signal handler. */
inline int64_t clock_exact_ns()
{
    return clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
}

/* Never goes back. The CPU clock takes a system call and hooks run tens of thousands of times, so a gap too
 * short to hold another process's turn is taken from the wall clock. */
inline int64_t clock_now_ns()
{
    const int64_t short_gap_ns = 200000;
    static int64_t wall_ns;
    static int64_t cpu_ns;
    const int64_t gap_ns = clock_read_ns(CLOCK_MONOTONIC) - wall_ns;
    const int64_t next_ns = gap_ns < short_gap_ns ? cpu_ns + gap_ns : clock_exact_ns();
    wall_ns += gap_ns;
    cpu_ns = MAX(cpu_ns, next_ns);
    return cpu_ns;
}

} // namespace buildtally
