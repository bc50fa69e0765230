/* The answer of `timeline`, and the same run for the report and the exports. */
#pragma once

#include "analysis/schedule.h"
#include "commands/listing.h"
#include "commands/selection.h"

extern const char *const step_kind_names[STEP_KIND_COUNT];

bool timeline_reply(struct query *query, struct selection *selection, struct row_options rows);
/* Of a loaded selection, around the run that `timeline` shows. The result belongs to `arena`. */
struct schedule timeline_schedule(const struct selection *selection, struct arena *arena);
