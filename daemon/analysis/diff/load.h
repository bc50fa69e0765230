/* How much of a change in time is the machine's doing. Traces hold wall time, which grows with load. */
#pragma once

#include "analysis/diff/changes.h"

struct load {
    double scales[SIDE_COUNT]; /* From that side's wall time to the clock of compile_cost_us(old). */
    bool has_cpu;              /* Both sides have their CPU time. */
    bool has_control;          /* Enough work is the same on both sides to give the rest. */
    double noise;              /* The standard deviation of a sample of that work, as a share of it. */
    double drift;              /* By what share it grew in spite of `scales`, as CPU time does under load. */
    double cpu_change;         /* Of the whole compile, in microseconds. */
};

/* Its CPU time where that is known, else its wall time. */
static inline int64_t compile_cost_us(const struct compile *compile)
{
    return compile->cpu_us > 0 ? compile->cpu_us : compile->total_us;
}

/* From its wall time to that. */
static inline double compile_cost_scale(const struct compile *compile)
{
    return (double)max_i64(compile_cost_us(compile), 1) / (double)max_i64(compile->total_us, 1);
}

static inline bool load_is_known(const struct load *load)
{
    return load->has_cpu || load->has_control;
}

/* Of a pair that has its spans. */
struct load load_measure(const struct changes *changes);
