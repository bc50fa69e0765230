/* Joining exported databases. Their builds are sorted into groups, and each group becomes one build of a new
 * database, with everything that it refers to renumbered on the way. */
#pragma once

#include "commands/database.h"
#include "ingest/names.h"
#include "ingest/totals.h"
#include "store/builds.h"
#include "store/merged.h"
#include "store/reports.h"
#include "store/steps.h"

/* One unit's status and compile in a state, in the output's numbers. Zeroed, the unit is not in it. */
struct unit_state {
    bool is_present;
    enum unit_status status;
    struct compile compile;
};

/* By the output's unit. */
struct unit_states {
    struct unit_state *items;
    size_t count, capacity;
};

struct input {
    struct database *database;
    struct store *store;
    struct map members_by_build;       /* Indices into merge.members. */
    size_t members_left;               /* Not yet copied. At 0, the fields below are released. */
    struct ids names[SPAN_KIND_COUNT]; /* The output's numbers, by this one's; 0 until needed. */
    struct map versions, sets;         /* Likewise. */
    struct unit_states state;
    int64_t state_build;     /* What `state` is as of. */
    struct arena step_arena; /* Holds the next two. */
    struct strings step_names;
    struct stored_runs runs;
    struct map graphs;
    int64_t steps_build; /* The runs up to this one are copied. */
};

/* One build of one input, and a member of one group. */
struct input_build {
    struct input *input;
    struct build build;
    int64_t order_us; /* When it ended, but always after the input's build before it. */
    uint32_t parent;  /* Its parent in the union-find that forms groups: an index into merge.members. */
    struct group *group;
    struct identities identities;
};

/* The input builds that become one output build. */
struct group {
    struct build build;
    VECTOR(struct input_build *) members; /* By input, then oldest first. */
    bool mixes_commits;
    bool mixes_flags; /* Two inputs compiled one unit with different flags. */
};

struct merge {
    struct arena *arena;
    VECTOR(struct input) inputs;
    VECTOR(struct input_build) members;
    VECTOR(struct group) groups; /* Oldest first. */

    struct store *store; /* The output. */
    struct names names;
    struct step_names step_names;
    VECTOR(struct stored_unit) units; /* By id. */
    struct map units_by_trace, units_by_output;
    struct unit_states state;
    struct buffer packed[SPAN_KIND_COUNT];
    int64_t compiles;
};

/* groups.c: fills `members` and `groups`, and stores the labels and what each group was made of. */
void groups_form(struct merge *merge);
/* NULL for a build that the input has not kept, or that held nothing. */
struct input_build *groups_find_member(const struct merge *merge, const struct input *input, int64_t build);

/* copy.c: each returns the output's number, after copying what is not there yet. */
uint32_t copy_unit(struct merge *merge, struct input *input, const struct state_entry *entry);
struct compile copy_compile(struct merge *merge, struct input *input, const struct state_entry *entry);
/* Appends the output's numbers of a set's versions. */
void copy_versions(struct merge *merge, struct input *input, int64_t set, struct ids *versions);
void copy_file_writes(struct merge *merge, struct input *input);

void input_release_numbers(struct input *input);

/* steps.c: call it before states_join(), which releases what the inputs no longer need. */
void copy_steps(struct merge *merge, const struct group *group);

/* states.c: copies the group's compiles, and stores the one state that its members make. */
void states_join(struct merge *merge, struct group *group);
