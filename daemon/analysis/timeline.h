/* Where the wall time of one run of the build tool went. `units` are those that the steps refer to. */
#pragma once

#include "model/state.h"
#include "model/step.h"

enum { TIMELINE_SLICES = 10 };

struct timeline {
    const struct step_run *run;
    const struct step *steps; /* The run's. */
    const bool *is_critical;  /* For each of those. */
    int64_t work_us, critical_us, link_wall_us;
    int64_t unexplained_us; /* Wall time without any step; 0 if starting up accounts for it. */
    int64_t slice_us, slice_work_us[TIMELINE_SLICES]; /* The work in equal stretches of the run. */
    int64_t own_compiles, other_compiles;             /* Of the units: made by this run, and by others. */
    int64_t later_build;                              /* The last that a later run compiled for, or 0. */
};

/* Whether the run was under way during the compile. */
bool timeline_run_holds(const struct step_run *run, const struct compile *compile);
/* The run that did most of the units' compiling, so that a small rebuild does not hide the full build. NULL
 * if none did any. */
const struct step_run *timeline_busiest_run(const struct steps *steps, const struct state_entries *units);
/* NULL if there is no run. */
const struct step_run *timeline_longest_run(const struct steps *steps);
/* The result belongs to `arena`. */
struct timeline timeline_make(const struct steps *steps, const struct step_run *run,
                              const struct state_entries *units, struct arena *arena);

/* What each unit costs a build: the time of its step, which includes starting the compiler; or that of its
 * trace, where the step is not known. The array belongs to `arena`. */
const int64_t *timeline_unit_times_us(const struct steps *steps, const struct state_entries *units,
                                      struct arena *arena);

static inline const char *step_name(const struct step *step, const struct state_entries *units)
{
    return step->unit == NO_INDEX ? step->output : units->items[step->unit].name;
}
