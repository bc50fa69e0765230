/* Whether a state, or a comparison of two, tells of every unit as it really was. */
#pragma once

#include "commands/check/shortfalls.h"
#include "commands/history/diff.h"
#include "model/budget.h"

struct judged_state {
    const struct ref *ref;
    const struct selection *selection; /* Loaded. */
    enum side side;
    bool is_present;             /* It stands for the files as they are now, so unbuilt edits count. */
    const struct budget *budget; /* If set, only the units that it covers matter. */
};

void completeness_of_state(struct query *query, const struct judged_state *state,
                           struct shortfalls *shortfalls);
/* Of both states, and of each pair of units. `is_present` is said of the new state. */
void completeness_of_diff(struct query *query, const struct diff_result *diff, bool is_present,
                          struct shortfalls *shortfalls);
