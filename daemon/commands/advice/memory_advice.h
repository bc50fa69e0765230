/* How many compiles fit in this machine's memory at once. */
#pragma once

#include "commands/selection.h"

/* Adds its facts and, where any peak is known, a paragraph. */
void memory_advice_add(struct reply *reply, const struct selection *selection);
