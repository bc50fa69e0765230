/* The text that gives targets a precompiled header. */
#pragma once

#include "commands/advice/advice.h"
#include "commands/advice/targets.h"

/* Sets `how` and `apply`, for `first` and the targets that follow it. Each has at least one unit. */
void pch_text_write(const struct advisor *advisor, const struct target *first, const struct strings *headers,
                    struct advice *advice);
