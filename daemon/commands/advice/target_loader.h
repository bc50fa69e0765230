/* Finds a selection's targets, from its state, its flags and the build directory. */
#pragma once

#include "analysis/target.h"
#include "commands/selection.h"
#include "model/step.h"

/* Texts belong to `arena`. */
struct targets targets_load(const struct selection *selection, const struct steps *steps,
                            struct arena *arena);
void targets_release(struct targets *targets);
