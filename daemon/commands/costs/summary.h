/* The parts of `buildtally summary` that other answers share. */
#pragma once

#include "commands/selection.h"
#include "model/phases.h"

extern const char *const phase_names[PHASE_COUNT];

/* The facts `units`, `total_us` and so on, and the table of phases, for a loaded selection. */
void summary_add_phases(struct query *query, const struct selection *selection);
/* The whole summary. */
void summary_add(struct query *query, struct selection *selection);
