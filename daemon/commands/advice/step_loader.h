/* Loads the stored steps that a selection is about. The results belong to `arena`. */
#pragma once

#include "commands/selection.h"
#include "model/step.h"

struct loaded_steps {
    struct steps steps;
    const struct step_run *run; /* Only from steps_load_run(), and NULL if none fits. */
    int64_t whole_in_build; /* If steps that ninja has dropped are left out of it, the build that has them. */
    /* Why there are no runs, or no graph, for the tree that matters most; else NULL. */
    const char *log_problem, *graph_problem;
};

/* The graphs of all build trees, each output's last step, and the step of each selected compile. */
struct loaded_steps steps_load(const struct selection *selection, struct arena *arena);
/* The run that did most of the selected compiling, with its steps and its graph. Other runs have no steps. */
struct loaded_steps steps_load_run(const struct selection *selection, struct arena *arena);
