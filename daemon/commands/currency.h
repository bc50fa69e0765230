/* Whether each unit of a state is current. Every command that judges a state asks here. */
#pragma once

#include "commands/selection.h"

struct currencies {
    const enum currency *of_units;       /* Parallel to the selection's `units`. */
    int64_t counts[CURRENCY_NONE];       /* With those that it left out, and without links. */
    const char *examples[CURRENCY_NONE]; /* The alphabetically first name of each. */
};

/* For a loaded state. That is what unit_currency() says of each stored status, but a unit of the present
 * state is also outdated by an edit that no build has seen. */
struct currencies currency_of_state(struct query *query, const struct selection *state);
