#include "analysis/diff/estimate.h"

#include <math.h>

/* A change is significant beyond this many standard deviations, and its tolerance. */
#define DEVIATIONS 3.0

/* The tolerance, as a share of the time that both sides have. A narrow change can be held against the
 * control, which feels load only a little otherwise. A wide one looks just like load. That shows in CPU time
 * too, through shared caches and cores, and can more than double wall time. */
#define TOLERANCE_WITH_CONTROL 0.1
#define TOLERANCE_OF_CPU_TIME 0.5
#define TOLERANCE_OF_WALL_TIME 1.5

/* Load comes and goes during a compile, and wall time alone cannot tell that from work. This is the least
 * standard deviation that it gives a part of one unit, as a share. */
#define UNEVEN_LOAD 0.25
/* With neither control nor CPU time, nothing measures the noise. A busy scheduler can hold even the shortest
 * compile back by about this long. */
#define STALL_US 50000.0

struct estimate estimate_of(const struct load *load, int64_t old_us, int64_t new_us)
{
    const double before = (double)old_us * load->scales[OLD];
    const double after = (double)new_us * load->scales[NEW];
    const double shared = fmin(before, after);
    const double uneven = load->has_cpu       ? 0
                          : load->has_control ? fmax(UNEVEN_LOAD, load->noise) * sqrt(before * after)
                                              : STALL_US;
    const double wide = load->has_cpu ? TOLERANCE_OF_CPU_TIME : TOLERANCE_OF_WALL_TIME;
    const double narrow = load->has_control ? TOLERANCE_WITH_CONTROL : wide;
    /* Interruptions are independent, so their variance grows with the number of samples. */
    return (struct estimate){.change = after - before,
                             .variance = load->noise * load->noise * (double)SAMPLE_US * fmax(before, after) +
                                         uneven * uneven,
                             .tolerances = {narrow * shared, wide * shared},
                             .drift = load->drift * shared,
                             .in_cpu = load->has_cpu ? load->cpu_change : after - before};
}

struct estimate estimate_of_whole(const struct load *load, const struct pair *pair)
{
    struct estimate whole =
        estimate_of(load, pair->entries[OLD]->compile.total_us, pair->entries[NEW]->compile.total_us);
    if (load->has_cpu) /* Then it does not matter where in the compile the waiting fell. */
        whole.variance = 0;
    return whole;
}

struct estimate estimate_certain(double change_us)
{
    return (struct estimate){change_us, .in_cpu = change_us, .bounds = {change_us, change_us}};
}

void estimate_add(struct estimate *sum, const struct estimate *estimate)
{
    sum->change += estimate->change;
    sum->variance += estimate->variance;
    for (enum spread spread = 0; spread < SPREAD_COUNT; spread++)
        sum->tolerances[spread] += estimate->tolerances[spread];
    sum->drift += estimate->drift;
    sum->in_cpu += estimate->in_cpu;
    sum->bounds[0] += estimate->bounds[0];
    sum->bounds[1] += estimate->bounds[1];
}

bool estimate_is_significant(const struct estimate *estimate, enum spread spread)
{
    const double drift = fmax(0, copysign(1, estimate->change) * estimate->drift);
    return fabs(estimate->change) >
           DEVIATIONS * sqrt(estimate->variance) + estimate->tolerances[spread] + drift;
}

/* A stall only moves time from the other parts to this one, so the CPU time of the whole stays as it was. */
static bool is_likelier_stall(const struct estimate *estimate)
{
    return copysign(1, estimate->change) * estimate->in_cpu < fabs(estimate->change) / 2;
}

int64_t estimate_real_us(const struct estimate *estimate, enum spread spread)
{
    const double *bounds = estimate->bounds;
    if (estimate_is_significant(estimate, spread) && !is_likelier_stall(estimate))
        return llround(estimate->change);
    /* The noisier the measurement is beside the bounds, the less of it is believed. */
    const double width = bounds[1] - bounds[0];
    const double weight = estimate->variance > 0 ? width * width / (width * width + estimate->variance) : 1;
    return llround(
        fmin(fmax(weight * estimate->change, fmin(bounds[0], bounds[1])), fmax(bounds[0], bounds[1])));
}
