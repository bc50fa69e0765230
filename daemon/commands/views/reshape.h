/* Other shapes of a compile's stacks. A function that has `out` fills it from stacks that are rooted by
 * phase. */
#pragma once

#include "base/map.h"
#include "commands/views/stacks.h"

/* What the shapes need to know of a selection. Nothing changes it, so threads can share it. */
struct reshaper {
    struct arena arena;
    const char *build_prefix;
    struct strings places;    /* The names of directories and units, which frames refer to by position. */
    struct map place_numbers; /* Those positions, counted from 1. */
    /* By span kind, grouping and key: the one name that stands for its group. */
    struct ids leaders[RANKED_KIND_COUNT][GROUP_NONE];
    VECTOR(bool) is_major; /* By header. */
};

/* Without `with_groups` it cannot put stacks under scopes, or condense them. */
struct reshaper reshaper_make(struct query *query, struct selection *selection, bool with_groups);
void reshaper_release(struct reshaper *reshaper);

/* Under the directories of the entry's source, and its name. */
void reshape_under_unit(const struct reshaper *reshaper, struct stacks *out, const struct stacks *stacks,
                        const struct state_entry *entry);
/* Each template and function leaves whatever set it off, and takes only its own time to its namespace and
 * class. What has no C++ name is left as its phase's own time. */
void reshape_under_scopes(const struct reshaper *reshaper, struct stacks *out, const struct stacks *stacks,
                          bool has_arguments);
/* For stacks whose instantiations are still on their headers, where "parsing" would be the wrong word. */
void reshape_under_headers(struct stacks *out, const struct stacks *stacks);
/* Drops the arguments of templates and functions, so that instances merge. This one takes stacks of any root,
 * and `out` may be `stacks` itself. */
void reshape_join_instances(const struct reshaper *reshaper, struct stacks *out, const struct stacks *stacks);
/* Each unit tends to reach a major header by a way of its own, which splits that header's time into slivers.
 * This takes the lesser headers out from under it, in place. */
void reshape_lift_major_headers(const struct reshaper *reshaper, struct stacks *stacks);
/* Only the stacks that a clock finds at work when it ticks, every `period_us`, each with the time of its
 * ticks. `clock_us` carries the time since the last tick from one compile to the next. */
void reshape_sample(struct stacks *out, const struct stacks *stacks, int64_t period_us, int64_t *clock_us);
