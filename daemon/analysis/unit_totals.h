/* The figures of each unit, directory or target, added up over its compiles. */
#pragma once

#include "model/state.h"

enum unit_grouping { UNITS_APART, UNITS_BY_DIRECTORY, UNITS_BY_TARGET };

struct unit_total {
    const struct state_entry *first;
    const char *name; /* NULL for the units that have no target. */
    int64_t total_us, frontend_us, backend_us, compiles, units;
    int64_t traced_compiles;             /* Only these have a front end and a back end. */
    int64_t wall_us, cpu_us, peak_bytes; /* FIGURE_UNKNOWN where no compile has one. */
};

struct unit_totals {
    struct unit_total *items;
    size_t count, capacity;
};

/* What the row that has this entry is called. */
const char *unit_group_name(const struct state_entry *entry, enum unit_grouping grouping,
                            const char *build_prefix, struct arena *arena);
/* In the order of `entries`. The result belongs to `arena`. */
struct unit_totals unit_totals_of(const struct state_entries *entries, enum unit_grouping grouping,
                                  const char *build_prefix, struct arena *arena);
/* The `limit` slowest units, slowest first and then by name. */
struct unit_totals unit_totals_slowest(const struct state_entries *entries, size_t limit,
                                       struct arena *arena);
