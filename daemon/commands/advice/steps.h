/* Ninja's log and graph, joined to a selection's units. */
#pragma once

#include "commands/selection.h"
#include "formats/ninja/ninja_graph.h"
#include "formats/ninja/ninja_log.h"

enum step_kind { STEP_COMPILE, STEP_LINK, STEP_OTHER, STEP_KIND_COUNT };

struct steps {
    const struct selection *selection;
    struct ninja_log log;
    struct ninja_graph graph;
    bool has_log, has_graph;
    struct error log_problem, graph_problem; /* Why not. */
    struct map units_by_stem;                /* Positions in the selection, from 1. */
};

/* Reads whichever of the two files is there. */
void steps_read(struct steps *steps, const struct selection *selection, struct arena *arena);
void steps_release(struct steps *steps);

/* The selected unit that is compiled to `output`, or NULL. */
const struct state_entry *steps_unit(const struct steps *steps, const char *output);
/* The run that was under way during the compile, or NULL where the log no longer holds it. */
const struct ninja_run *steps_run_of(const struct steps *steps, const struct compile *compile);
/* What each selected unit costs a build, by position: the time of its step, which unlike its trace includes
 * starting the compiler; or that of its trace, where the log no longer has the step. */
const int64_t *steps_unit_times_us(const struct steps *steps, struct arena *arena);
enum step_kind steps_kind(const struct steps *steps, const char *output);

static inline int64_t step_duration_us(const struct ninja_step *step)
{
    return step->end_us - step->start_us;
}
