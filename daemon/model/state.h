/* A state: the latest compile of every unit, as of one build. */
#pragma once

#include "base/roots.h"
#include "model/compile.h"

/* Only the first two count in reports. The numbers are stored. */
enum unit_status {
    UNIT_FRESH,
    UNIT_STALE,    /* Its object is newer than its trace. */
    UNIT_UNBUILT,  /* The build graph has it, with neither trace nor object. */
    UNIT_UNTRACED, /* It has an object and no trace. */
    UNIT_FAILED,
    UNIT_DAMAGED,
    UNIT_LEFT,
    UNIT_PROBE,
    UNIT_PREPROCESSED,
    UNIT_COPY,
    UNIT_VANISHED, /* Its trace is gone, and nothing says that it left the build. */
    UNIT_OPTIONAL, /* Unbuilt, in a target or configuration that nobody has asked for. */
    UNIT_NONE,     /* It is no part of the state. */
};

#define UNIT_STATUS_COUNT UNIT_NONE

static inline bool unit_status_counts(enum unit_status status)
{
    return status <= UNIT_STALE;
}

/* Whether the project has this unit, but the state has no figures for it. */
static inline bool unit_status_is_gap(enum unit_status status)
{
    return (status >= UNIT_UNBUILT && status <= UNIT_DAMAGED) || status == UNIT_VANISHED ||
           status == UNIT_OPTIONAL;
}

static inline bool unit_status_is_missed(enum unit_status status)
{
    return unit_status_is_gap(status) && status != UNIT_OPTIONAL;
}

/* A unit in a state, or one compile of it that ran. */
struct state_entry {
    int64_t unit;
    enum unit_status status;
    uint32_t source_id;
    const char *trace, *source, *target, *problem; /* Only `trace` is never NULL. */
    const char *name;                              /* Left for queries to fill in. */
    struct compile compile;                        /* Zeroed unless unit_status_counts(). */
};

struct state_entries {
    struct state_entry *items;
    size_t count, capacity;
};

/* Its source as it is shown, or else its trace. */
static inline const char *state_entry_path(const struct state_entry *entry, const char *build_prefix,
                                           struct arena *arena)
{
    return entry->source ? key_shown(entry->source, build_prefix, arena) : entry->trace;
}

/* Which units a question is about. A zeroed filter takes all. */
struct unit_filter {
    const char *glob; /* For the unit's name or its source. */
    const char *target;
};

static inline bool unit_filter_is_set(struct unit_filter filter)
{
    return filter.glob || filter.target;
}
