/* The parts that a compile's time falls into. */
#pragma once

#include "model/compile.h"

enum phase {
    PHASE_HEADERS,
    PHASE_TEMPLATES,
    PHASE_FRONT_REST,
    PHASE_OPTIMISER,
    PHASE_MACHINE,
    PHASE_OTHER,
    PHASE_LINK,
    PHASE_UNTRACED, /* All of a compile that left no trace. */
    PHASE_COUNT
};

/* Adds a compile's time to the phases. They do not overlap, and their sum is its total. */
void phases_add(int64_t phases_us[PHASE_COUNT], const struct compile *compile);
