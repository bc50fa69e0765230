/* How much of a change in time is the machine's doing. Traces hold wall time, which load inflates by half or
 * more, so the work that two compiles share serves as a control. */
#pragma once

#include "analysis/diff/changes.h"

struct noise {
    double load_factor;             /* How many times as long the same work took on the new side. */
    int64_t spike_us;               /* What one interruption can add to any span, at the old side's load. */
    int64_t control_us[SIDE_COUNT]; /* The time of that same work; 0 where there is too little. */
};

/* Load seldom slows one span this much more than the rest of its compile. */
#define CLEAR_RATIO 2.5
/* Even uneven load does not reach this, so such a change is real although no event count changed. */
#define GROSS_RATIO 8.0

/* Of a pair that has its spans. */
struct noise noise_measure(const struct changes *changes);

/* New minus old, at the old side's load. */
static inline int64_t noise_change_us(const struct noise *noise, int64_t old_us, int64_t new_us)
{
    return (int64_t)((double)new_us / noise->load_factor) - old_us;
}

/* The same if one time is over `ratio` times the other plus a spike; else 0. */
int64_t noise_change_beyond_us(const struct noise *noise, const int64_t time_us[SIDE_COUNT], double ratio);
