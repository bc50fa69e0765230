/* Compiling units with and without one #include line. */
#pragma once

#include "buildtally/reply.h"
#include "trial/overlay.h"

/* What the daemon said of the line, and what the compiler did. The texts last as long as the plan. */
struct verdict {
    const char *file, *include, *place;
    int64_t line, units, tried, predicted_us, total_us;
    bool is_reached;                 /* False where no compiler got to the line, which proves nothing. */
    const char *failed_unit, *error; /* NULL where all compile. */
    int64_t saving_us;               /* Of CPU time, scaled up from the units that were tried. */
};

/* `plan` is the daemon's reply to `try`. `gone` are lines to leave out on both sides; the line joins them if
 * it can go. */
bool experiment_run(struct reply *plan, struct cut_lines *gone, bool shows_progress, struct verdict *verdict,
                    struct error *err);

static inline bool verdict_is_good(const struct verdict *verdict)
{
    return verdict->is_reached && !verdict->error;
}
