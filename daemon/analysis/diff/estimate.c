#include "analysis/diff/estimate.h"

#include <math.h>

/* A change is significant beyond this many standard deviations, and its tolerance. */
#define DEVIATIONS 3.0

/* The tolerance, as a share of the time that both sides have. The rest of a compile feels load a little
 * otherwise than its control does. With no control, load shows in CPU time too, through shared caches and
 * cores. With neither, a busy machine can more than double a time. */
#define TOLERANCE_WITH_CONTROL 0.1
#define TOLERANCE_WITH_CPU_ONLY 0.3
#define TOLERANCE_WITH_NEITHER 1.5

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
                          : load->has_control ? fmax(UNEVEN_LOAD, load->noise) * shared
                                              : STALL_US;
    const double tolerance = load->has_control ? TOLERANCE_WITH_CONTROL
                             : load->has_cpu   ? TOLERANCE_WITH_CPU_ONLY
                                               : TOLERANCE_WITH_NEITHER;
    /* Interruptions are independent, so their variance grows with the number of samples. */
    return (struct estimate){
        .change = after - before,
        .variance = load->noise * load->noise * (double)SAMPLE_US * fmax(before, after) + uneven * uneven,
        .tolerance = tolerance * shared,
        .by_speed = load->drift * shared,
        .by_load = -load->drift * shared * load->control_share / (1 - load->control_share)};
}

struct estimate estimate_of_whole(const struct load *load, const struct pair *pair)
{
    struct estimate whole =
        estimate_of(load, pair->entries[OLD]->compile.total_us, pair->entries[NEW]->compile.total_us);
    if (load->has_cpu) /* Then it does not matter where in the compile the waiting fell. */
        whole.variance = whole.by_load = 0;
    return whole;
}

struct estimate estimate_certain(double change_us)
{
    return (struct estimate){change_us, .bounds = {change_us, change_us}};
}

void estimate_add(struct estimate *sum, const struct estimate *estimate)
{
    sum->change += estimate->change;
    sum->variance += estimate->variance;
    sum->tolerance += estimate->tolerance;
    sum->by_speed += estimate->by_speed;
    sum->by_load += estimate->by_load;
    sum->bounds[0] += estimate->bounds[0];
    sum->bounds[1] += estimate->bounds[1];
}

bool estimate_is_significant(const struct estimate *estimate)
{
    const double sign = copysign(1, estimate->change);
    const double by_drift = fmax(0, fmax(sign * estimate->by_speed, sign * estimate->by_load));
    return fabs(estimate->change) > DEVIATIONS * sqrt(estimate->variance) + estimate->tolerance + by_drift;
}

int64_t estimate_real_us(const struct estimate *estimate)
{
    const double *bounds = estimate->bounds;
    if (estimate_is_significant(estimate))
        return llround(estimate->change);
    return llround(fmin(fmax(estimate->change, fmin(bounds[0], bounds[1])), fmax(bounds[0], bounds[1])));
}
