/* summary, and the part of it that `show` shares. Both take a loaded selection. */
#pragma once

#include "commands/selection.h"
#include "model/phases.h"

extern const char *const phase_names[PHASE_COUNT];

/* A zeroed one gives the usual summary. */
struct summary_options {
    int64_t limit; /* Rows in each table. */
    bool only_project;
};

void summary_reply(struct query *query, struct selection *selection, struct summary_options wanted);
/* The facts `total_us`, `frontend_us` and so on, and the table of phases. */
void summary_add_phases(struct query *query, const struct selection *selection);
