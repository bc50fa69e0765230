/* Holds a state to a budget, and words what breaks it. */
#pragma once

#include "commands/check/completeness.h"

struct budget_result {
    VECTOR(struct finding) violations; /* Their files are keys. */
    int64_t *lines;                    /* What each limit's units read. */
};

/* Judges `state` by its `budget`. Fails on a pattern that matches nothing. The result belongs to the query.
 */
bool violations_find(struct query *query, const struct judged_state *state, struct shortfalls *shortfalls,
                     struct budget_result *result);
