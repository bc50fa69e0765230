/* The part of `buildtally units` that other answers share. */
#pragma once

#include "commands/selection.h"

/* A unit with all its selected compiles, or a group of units. */
struct unit_row {
    const struct state_entry *first;
    const char *name;
    int64_t total_us, frontend_us, backend_us, wall_us, cpu_us, peak_bytes, compiles, units;
};

struct unit_rows {
    struct unit_row *items;
    size_t count, capacity;
};

/* `by` may be NULL. The array belongs to the query. */
struct unit_rows units_gather(struct query *query, const struct selection *selection, const char *by);
/* Only the slowest few, with time, share and name. */
void units_top(struct query *query, const struct selection *selection, int64_t limit);
