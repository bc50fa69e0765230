/* Reading and rewriting buildtally.json. */
#pragma once

#include "buildtally/error.h"
#include "model/budget.h"

/* `text` is followed by a NUL. All of the result belongs to `arena`. A failure starts with
 * "buildtally.json:LINE: ". */
bool budget_parse(struct budget *budget, struct slice text, struct arena *arena, struct error *err);
/* Appends the text that it was parsed from, with one new value for each limit and no other change. */
void budget_rewrite(const struct budget *budget, struct slice text, const int64_t *values,
                    struct buffer *out);
