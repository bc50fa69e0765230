/* Joining exported databases. Their builds are sorted into groups, and each group becomes one build of a new
 * database, with everything that it refers to renumbered on the way. */
#pragma once

#include "commands/query.h"
#include "ingest/names.h"
#include "ingest/totals.h"
#include "store/builds.h"
#include "store/merged.h"
#include "store/reports.h"

/* How one unit stands in a state, in the output's numbers. Zeroed, the unit is not in it. */
struct slot {
    bool is_taken;
    enum unit_status status;
    struct compile compile;
};

/* By the output's unit. */
struct slots {
    struct slot *items;
    size_t count, capacity;
};

struct input {
    struct database *database;
    struct store *store;
    struct map parts_by_build;         /* Positions in merge.parts, counted from 1. */
    size_t parts_left;                 /* Once none is, the rest is released. */
    struct ids names[SPAN_KIND_COUNT]; /* The output's numbers, by this one's; 0 until needed. */
    struct map versions, sets;         /* Likewise. */
    struct slots state;
    int64_t state_build; /* What `state` is as of. */
};

/* One build of one input. */
struct part {
    struct input *input;
    struct build build;
    int64_t order_us; /* When it ended, but always after the input's build before it. */
    uint32_t leader;  /* While groups form: the position of a part of the same group. */
    struct group *group;
    struct identities identities;
};

struct group {
    struct build build;
    VECTOR(struct part *) parts; /* By input, then oldest first. */
    bool mixes_commits;
};

struct merge {
    struct query *query;
    VECTOR(struct input) inputs;
    VECTOR(struct part) parts;
    VECTOR(struct group) groups; /* Oldest first. */

    struct store *store; /* The output. */
    struct names names;
    VECTOR(struct stored_unit) units; /* By id. */
    struct map units_by_trace;
    struct slots state;
    struct buffer packed[SPAN_KIND_COUNT];
    int64_t compiles;
};

/* groups.c: fills `parts` and `groups`, and stores the labels and what each group was made of. */
void groups_form(struct merge *merge);
/* NULL for a build that the input has not kept, or that held nothing. */
struct part *groups_find_part(const struct merge *merge, const struct input *input, int64_t build);

/* copy.c: each returns the output's number, after copying what is not there yet. */
uint32_t copy_unit(struct merge *merge, struct input *input, const struct state_entry *entry);
struct compile copy_compile(struct merge *merge, struct input *input, const struct state_entry *entry);
/* Appends the output's numbers of a set's versions. */
void copy_versions(struct merge *merge, struct input *input, int64_t set, struct ids *versions);

/* states.c: copies the group's compiles, and stores the one state that its parts make. */
void states_join(struct merge *merge, struct group *group);
void input_release_numbers(struct input *input);
