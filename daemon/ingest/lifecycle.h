/* Decides where one build ends and the next begins. It does no I/O and reads no clock: events bring all that
 * it knows. A build opens when the writer first has something to put in it, so only its end is decided here.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Where no build tool can be seen, a build ends after this long without a change. */
enum { LIFECYCLE_QUIET_US = 10000000 };

/* What the open build holds so far. All is false when none is open. */
struct build_work {
    bool is_open;
    bool has_compiles;
    bool has_cache_hits;
    bool has_units; /* The state that it would leave is not empty. */
};

enum build_event_kind {
    BUILD_EVENT_FILES_CHANGED,
    BUILD_EVENT_TOOL_SEEN,   /* New traces are about to be read, and `tool` works in the directory. */
    BUILD_EVENT_TOOL_EXITED, /* All that it wrote is reported before the next BUILD_EVENT_TICK. */
    BUILD_EVENT_LOG_CLOSED,  /* By ninja. `tool` is the one that works in the directory, or 0. */
    BUILD_EVENT_TICK,
    BUILD_EVENT_STATE_WANTED,   /* A tick at which a question is waiting. */
    BUILD_EVENT_HISTORY_WANTED, /* The same, and the question is about builds. */
    BUILD_EVENT_UPDATE_DONE,
    BUILD_EVENT_RUN_BEGAN,
    BUILD_EVENT_RUN_ENDED,
    BUILD_EVENT_END_REQUESTED,
    BUILD_EVENT_KIND_COUNT
};

struct build_event {
    enum build_event_kind kind;
    int64_t now_us; /* On a steady clock. */
    struct build_work work;
    pid_t tool;
    bool uses_ninja; /* Then BUILD_EVENT_LOG_CLOSED will follow the build's last trace. */
    /* ninja also closes its log when CMake generates. That is before any compile, but a late look at the log
     * or at a new directory finds compiles ahead of that event. */
    bool may_be_regeneration;
};

enum tool_state {
    TOOL_ABSENT,
    TOOL_WORKING, /* Its log and dependency records are still growing. */
    TOOL_FINISHED,
};

/* Zero it, and set `is_scanning` if the first update will find files that were there before. */
struct lifecycle {
    bool is_scanning;
    pid_t tool; /* The ninja or make that the open build belongs to; 0 for TOOL_ABSENT. */
    enum tool_state tool_state;
    bool has_closed_log; /* Since the last build ended. */
    bool is_close_last;  /* The log was closed after the last trace. */
    int32_t runs;        /* Open calls of `buildtally run`, which share one build. */
    int64_t last_change_us;
    /* This update found no tool. One may just have exited, and left events for the next update. */
    bool has_missed_tool;
    bool is_tick_owed; /* For that reason, the next update should come at once. */
};

/* Returns true if the open build ends with this event. The caller must then end it. */
bool lifecycle_apply(struct lifecycle *life, struct build_event event);
/* Whether a later tick could end the build, with no more changes to files. */
bool lifecycle_needs_ticks(const struct lifecycle *life, struct build_work work);
