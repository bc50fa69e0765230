/* Which of the units that an include edit reaches are compiled to test it, and what each stands for. */
#pragma once

#include "analysis/edit.h"
#include "analysis/include_graph.h"
#include "model/state.h"

/* A unit that reads an edited file. */
struct trial_unit {
    const struct state_entry *entry;
    int64_t saving_us; /* As predicted. */
    bool loses_header, is_sampled;
    double weight; /* How many times its measured saving counts in the whole. */
};

struct trial_units {
    struct trial_unit *items;
    size_t count, capacity;
};

/* Adds what deleting the line does to the unit, whose linked and priced graph this is. Returns whether the
 * unit reads the file at all. */
bool trial_unit_add_edit(struct trial_unit *unit, const struct include_graph *graph,
                         const struct include_edit *edit);
/* Reorders the units, and marks at most `most` of them. */
void trial_choose_sample(struct trial_units *units, size_t most);
