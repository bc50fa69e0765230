/* How many steps can run at once in so much memory, even if the heaviest run together. */
#pragma once

#include "model/state.h"

struct memory_fit {
    int64_t parallel_steps;             /* FIGURE_UNKNOWN if no peak is known. */
    const struct state_entry *heaviest; /* NULL then. */
    int64_t unmeasured;
};

struct memory_fit memory_fit_find(const struct state_entries *units, const struct state_entries *links,
                                  int64_t room_bytes);
