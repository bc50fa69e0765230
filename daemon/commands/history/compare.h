/* What changed between two states, and what each change cost. docs/history.md explains the method. */
#pragma once

#include "commands/history/evidence.h"

enum cause_kind {
    CAUSE_INCLUDE_ADDED,
    CAUSE_INCLUDE_REMOVED,
    CAUSE_HEADER,
    CAUSE_SOURCE,
    CAUSE_INSTANTIATION,
    CAUSE_FUNCTION,
    CAUSE_FLAGS,
    CAUSE_COMPILER,
    CAUSE_UNIT_ADDED,
    CAUSE_UNIT_REMOVED,
    CAUSE_KIND_COUNT
};

/* Times are on the old state's clock. */
struct price {
    int64_t clear_us; /* Of spans that changed beyond doubt. */
    /* The measured change of all the rest of the work that it touches, which is mostly noise; and how much of
     * that the change in the counts of events could explain. */
    int64_t vague_us, plausible_us;
};

struct cause {
    enum cause_kind kind;
    const char *name;   /* That of a CAUSE_INSTANTIATION is chosen last, from the votes of all its units. */
    const char *via;    /* The line or file that brought it about, or NULL. */
    const char *detail; /* An include as it is spelled, or how many lines a file gained; else NULL. */
    struct price price;
    int64_t units;
    int64_t delta_us; /* The verdict on `price`. */
    uint32_t last_pair;
};

/* An instantiation that only one side of a pair has, or whose time changed severalfold. */
struct vote {
    uint32_t cause; /* Its position. */
    uint32_t number, id;
    int64_t change_us;
    bool is_priced, is_one_sided;
};

/* A unit that really did other work. A side that lacks it is NULL. */
struct changed_unit {
    const struct state_entry *entries[SIDE_COUNT];
    double scale;
};

/* Zero it and set `query`. Its results belong to the query; it can be used again, which is quicker. */
struct comparison {
    struct query *query;
    VECTOR(struct cause) causes; /* Largest first. */
    int64_t delta_us;
    VECTOR(struct changed_unit) changed;
    int64_t recompiled, without_dependencies;
    struct state_entries missing;     /* The new state has no figures for these, though it should. */
    struct state_entries newly_built; /* The old state had none for these. */

    struct changed_unit renamed; /* One pair whose sources have other names, if there is any. */
    int64_t renamed_count;

    struct pair pair;
    struct event_kinds kinds;
    int64_t spikes_us, spike_count;
    struct map causes_by_key;
    VECTOR(struct vote) votes;
};

void compare(struct comparison *comparison, const struct selection *old, const struct selection *new);
void comparison_release(struct comparison *comparison);

/* Names for causes that have none of their own. The first is that of a CAUSE_FLAGS that only lost some. */
#define NO_NEW_FLAG "(none)"
#define REORDERED_FLAGS "(flags in another order)"
#define MANY_TEMPLATES "(many small templates)"
#define MANY_FUNCTIONS "(many small functions)"
/* New work may cost this many times as much, event for event, as the unit's old work did. */
enum { COSTLIER = 4 };

/* These two price the pair in hand, and add each cause with the third. */
void price_edits(struct comparison *comparison, const struct evidence *evidence);
void price_toolchain(struct comparison *comparison, const struct evidence *evidence);
/* Returns its position, counted from 1; 0 for one that costs nothing. */
uint32_t comparison_add(struct comparison *comparison, struct cause cause);
/* Lets an instantiation that changed alike in most of a cause's units count in full, however short it is. */
void comparison_credit_instantiations(struct comparison *comparison);
/* Names each CAUSE_INSTANTIATION after the template that gained or lost the most. */
void comparison_name_instantiations(struct comparison *comparison);
