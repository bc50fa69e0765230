/* A state: the latest compile of every unit, as of one build. */
#pragma once

#include "base/roots.h"
#include "model/compile.h"

/* unit_currency() says what each means for a state. The numbers are stored. */
enum unit_status {
    UNIT_FRESH,
    UNIT_STALE,    /* Its object is newer than its compile, as after a cache hit. */
    UNIT_UNBUILT,  /* The build graph has it, with neither trace nor object. */
    UNIT_UNTRACED, /* It has an object, and nothing tells how long that took. */
    UNIT_FAILED,
    UNIT_DAMAGED,
    UNIT_LEFT,
    UNIT_PROBE,
    UNIT_PREPROCESSED,
    UNIT_COPY,
    UNIT_VANISHED, /* Its trace is gone, and nothing says that it left the build. */
    UNIT_OPTIONAL, /* Unbuilt, in a target or configuration that nobody has asked for. */
    UNIT_RESTORED, /* A cache restored its object, and its compile had the same inputs and flags. */
    UNIT_OUTDATED, /* An input or its flags have changed, and it was not built again. */
    UNIT_REBUILT,  /* `run` recorded its compile, and it has since been compiled without `run`. */
    UNIT_NONE,     /* It is no part of the state. Not stored. */
};

#define UNIT_STATUS_COUNT UNIT_NONE

/* How far a unit's figures can be trusted to describe the sources and flags of its state. */
enum currency {
    CURRENCY_CURRENT,      /* They were measured on the same inputs and flags. */
    CURRENCY_CARRIED_OVER, /* The output is up to date, but they are of other inputs, or may be. */
    CURRENCY_OUTDATED,     /* They are known to be of an earlier version. */
    CURRENCY_UNBUILT,      /* There are none. */
    CURRENCY_FAILED,
    CURRENCY_NONE, /* It is not a unit that the build is expected to make. */
};

static inline enum currency unit_currency(enum unit_status status)
{
    switch (status) {
    case UNIT_FRESH:
    case UNIT_RESTORED:
        return CURRENCY_CURRENT;
    case UNIT_STALE:
        return CURRENCY_CARRIED_OVER;
    case UNIT_OUTDATED:
    case UNIT_REBUILT:
        return CURRENCY_OUTDATED;
    case UNIT_UNBUILT:
    case UNIT_UNTRACED:
    case UNIT_DAMAGED:
    case UNIT_VANISHED:
        return CURRENCY_UNBUILT;
    case UNIT_FAILED:
        return CURRENCY_FAILED;
    default:
        return CURRENCY_NONE;
    }
}

/* Whether it has a compile that counts in reports. */
static inline bool unit_status_counts(enum unit_status status)
{
    return unit_currency(status) <= CURRENCY_OUTDATED;
}

static inline bool unit_status_is_missed(enum unit_status status)
{
    return unit_currency(status) == CURRENCY_UNBUILT || unit_currency(status) == CURRENCY_FAILED;
}

/* Whether the project has this unit, but the state has no figures for it. */
static inline bool unit_status_is_gap(enum unit_status status)
{
    return unit_status_is_missed(status) || status == UNIT_OPTIONAL;
}

/* A unit in a state, or one compile of it that ran. */
struct state_entry {
    int64_t unit;
    enum unit_status status;
    uint32_t source_id;
    const char *trace, *output, *source, *target, *problem; /* Only `trace` is never NULL. */
    const char *name;                                       /* Left for queries to fill in. */
    struct compile compile;                                 /* Zeroed unless unit_status_counts(). */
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
