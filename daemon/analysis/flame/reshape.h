/* Other shapes of a compile's stacks. A function that has `out` fills it from stacks that are rooted by
 * phase. */
#pragma once

#include "analysis/flame/stacks.h"
#include "base/text_set.h"
#include "model/state.h"
#include "model/symbol/symbol.h"

/* What the shapes need to know of a selection. Zero it, set `build_prefix`, and fill it with the
 * next three functions. After that threads can share it. */
struct reshaper {
    struct arena arena;
    const char *build_prefix;
    struct text_set places; /* The names of directories and units, which frames refer to by position. */
    /* By span kind, grouping and key: the one name that stands for its group. */
    struct ids representatives[RANKED_KIND_COUNT][SYMBOL_GROUP_COUNT];
    VECTOR(bool) is_major; /* By header. */
};

void reshaper_add_unit(struct reshaper *reshaper, const struct state_entry *entry);
/* These two are needed only to put stacks under scopes, or to condense them. `groups` is by key. */
void reshaper_set_groups(struct reshaper *reshaper, enum span_kind kind, enum symbol_group grouping,
                         const uint32_t *groups, size_t count);
void reshaper_add_major_header(struct reshaper *reshaper, uint32_t header);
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
