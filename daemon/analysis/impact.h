/* What the rebuild after an edit of each file costs. */
#pragma once

#include "analysis/downstream.h"
#include "analysis/imports.h"
#include "model/state.h"

struct rebuild {
    int64_t units, compile_us;
    int64_t link_us; /* Of all downstream steps; FIGURE_UNKNOWN if none of the units is in the graph. */
    int64_t total_us;
};

struct dependent_units {
    int64_t count, compile_us;
    struct ids groups;  /* Of their objects, rising and distinct. */
    uint32_t last_unit; /* The one added last, counted from 1. */
    bool is_included;   /* False while the file is only the source of units. */
};

struct impact_unit {
    uint32_t position, group;
    int64_t time_us;
};

struct impact {
    struct downstream downstream;
    struct imports imports;
    struct ids *imported_files;       /* By unit: the dependencies of one that others import. */
    size_t imported_count;            /* How many of those have been added. */
    VECTOR(struct impact_unit) units; /* By group. */
    VECTOR(struct dependent_units) by_file;
    struct dependent_units all; /* Those added so far. */
};

void impact_open(struct impact *impact, const struct steps *steps, const struct state_entries *units,
                 uint32_t last_file);
/* The position of the unit that must be added next; NO_INDEX after the last. One that others import is
 * asked for twice. */
uint32_t impact_next_unit(const struct impact *impact);
/* `files` are that unit's dependencies, with its source first. */
void impact_add_unit(struct impact *impact, const struct ids *files);
struct rebuild impact_of_file(struct impact *impact, uint32_t file);
struct rebuild impact_of_all(struct impact *impact);
void impact_close(struct impact *impact);

static inline bool impact_has_dependents(const struct impact *impact, uint32_t file)
{
    return file < impact->by_file.count && impact->by_file.items[file].is_included;
}
