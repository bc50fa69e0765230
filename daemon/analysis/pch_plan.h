/* Which targets get a precompiled header, and which of their sources must do without it. */
#pragma once

#include "analysis/edit.h"
#include "analysis/pch.h"
#include "model/state.h"

struct pch_visit {
    uint32_t unit;
    struct target *target;
    struct target *group; /* The first of the targets that would share one precompiled header. */
    bool may_use;         /* As far as its flags and language tell. */
    bool is_user;         /* It is surveyed, and not exempt. */
    bool has_macro;       /* One of the project's configures a stable header in it. */
    int64_t stable_us;    /* Its time in stable headers. */
};

/* A source declares a name that a header declares too, and does not include that header. */
struct name_clash {
    struct pch_visit *visit;
    uint32_t header;
};

/* Zero it and set the first fields. */
struct pch_plan {
    const struct state_entries *units;
    const int64_t *times_us; /* By unit. */
    const struct outlines *outlines;
    struct edit_list *edits; /* Where the advice goes. */
    struct arena *arena;     /* For the edits' lists of headers. */

    VECTOR(struct pch_visit) visits; /* Group by group. */
    size_t group_start, visited, proposed;
    struct pch_survey survey;
    struct inclusions order;
    VECTOR(struct name_clash) clashes; /* Of the current group. */
    int64_t stable_us;                 /* Of the current group's users. */
    struct saving saving;              /* Of the current group. */
    const char
        *unguarded_example; /* The key of a costly header that lacks a guard and has no edit, or NULL. */
    struct saving unity;    /* What batches would save in the CMake targets so far. */
};

/* The plan changes the targets to say what it decides: their chains, units and exempt sources. Its edits
 * point to them. */
void pch_plan_begin(struct pch_plan *plan, struct targets *targets);
/* The position of the unit that must be added next; NO_INDEX after the last. Each of the targets' comes once.
 */
uint32_t pch_plan_next_unit(const struct pch_plan *plan);
/* `graph` is that unit's, linked and priced. */
void pch_plan_add_unit(struct pch_plan *plan, struct include_graph *graph);
void pch_plan_release(struct pch_plan *plan);
