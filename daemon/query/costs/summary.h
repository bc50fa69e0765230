/* The parts of `buildtally summary` that other answers share. */
#pragma once

#include "query/selection.h"

enum phase {
    PHASE_HEADERS,
    PHASE_TEMPLATES,
    PHASE_FRONT_REST,
    PHASE_OPTIMISER,
    PHASE_MACHINE,
    PHASE_OTHER,
    PHASE_LINK,
    PHASE_COUNT
};

extern const char *const phase_names[PHASE_COUNT];

/* Adds a compile's time to the phases. They do not overlap, and their sum is its total. */
void phases_add(int64_t phases_us[PHASE_COUNT], const struct compile *compile);
/* The facts `units`, `total_us` and so on, and the table of phases, for a loaded selection. */
void summary_add_phases(struct query *query, const struct selection *selection);
/* The whole summary. */
void summary_add(struct query *query, struct selection *selection);
