/* A measured change in time with its error, and the test of whether it is real. Estimates are added up over
 * units before the test, so that chance errors average out. */
#pragma once

#include "analysis/diff/load.h"

/* Load slows all of a part alike, so a change that lies in one template, function or header is surer. */
enum spread { SPREAD_NARROW, SPREAD_WIDE, SPREAD_COUNT };

/* All are in microseconds, on the clock of compile_cost_us(old). */
struct estimate {
    double change;
    double variance;                 /* Of the error that averages out. */
    double tolerances[SPREAD_COUNT]; /* The error that does not. */
    double drift;                    /* What `change` would be with no real change, going by the control. */
    double in_cpu;    /* The change in the CPU time of the whole compiles; without that, `change` again. */
    double bounds[2]; /* What the change in structure accounts for lies between these, in either order. */
};

/* Of some part of a compile, from its wall times. Nothing accounts for it yet. */
struct estimate estimate_of(const struct load *load, int64_t old_us, int64_t new_us);
/* Of the whole of a pair's compiles. */
struct estimate estimate_of_whole(const struct load *load, const struct pair *pair);
/* Of work that only one side did, which needs no test. */
struct estimate estimate_certain(double change_us);
void estimate_add(struct estimate *sum, const struct estimate *estimate);

bool estimate_is_significant(const struct estimate *estimate, enum spread spread);
/* The change if it is significant and CPU time bears it out; else as much of it as its bounds allow. */
int64_t estimate_real_us(const struct estimate *estimate, enum spread spread);
