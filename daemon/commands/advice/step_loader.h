/* Loads the steps of a selection's build directory, from ninja's log and graph. */
#pragma once

#include "commands/selection.h"
#include "model/step.h"

struct loaded_steps {
    struct steps steps;
    bool has_log, has_graph;
    struct error log_problem, graph_problem; /* Why not. */
};

/* Reads whichever of the two files is there. The result belongs to `arena`. */
struct loaded_steps steps_load(const struct selection *selection, struct arena *arena);
