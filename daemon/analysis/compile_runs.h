/* Runs and steps for a build that left no log, from the compiles' own starts and lengths. */
#pragma once

#include "model/state.h"
#include "model/step.h"

/* The build that did most of these units' compiling. */
int64_t compile_runs_busiest_build(const struct state_entries *units);
/* `ran` are the compiles and links of one build, and `units` those that the steps are to refer to. A long
 * pause begins a new run, as one scan may find several. There is no graph. The result belongs to `arena`. */
struct steps compile_runs_make(const struct state_entries *ran, const struct state_entries *units,
                               struct arena *arena);
