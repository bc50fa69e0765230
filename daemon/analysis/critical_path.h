/* The chain of steps that no number of cores would shorten. */
#pragma once

#include "model/step.h"

/* For each step of `run`, whether it is on the longest chain of dependencies. Without a graph, a step is
 * taken to have waited for the last one that ended before it. The array belongs to `arena`. */
const bool *critical_path_find(const struct steps *steps, const struct step_run *run, struct arena *arena);
