/* One step that made a unit: its figures, and the spans of its traces in packed form. Numbers in these enums
 * are stored. */
#pragma once

#include "buildtally/text.h"

/* The spans of each kind are packed separately, so that a query reads only the kind that it needs. Each kind
 * numbers its names from 1. */
enum span_kind {
    SPAN_HEADER,   /* Source spans. The names are files, sources too. */
    SPAN_TEMPLATE, /* InstantiateClass and InstantiateFunction spans. */
    SPAN_FUNCTION, /* Back-end spans of passes and functions. The names are symbols. */
    SPAN_PASS,     /* Records instead of spans. The names are those of all events. */
    SPAN_OTHER,    /* All other spans. The names are their details, and compilers and flags. */
    SPAN_KIND_COUNT
};

/* The kinds before SPAN_OTHER have running totals. */
enum { RANKED_KIND_COUNT = SPAN_OTHER };

enum compile_kind {
    COMPILE_OBJECT,
    COMPILE_FRONT_ONLY, /* A precompiled header, a module interface, a syntax check or a failure. */
    COMPILE_LINK,       /* Also a run of opt or llc. */
};

/* What lld, opt and llc add to the name of their output. */
#define LINK_TRACE_EXTENSION ".time-trace"

enum compile_role {
    ROLE_REPEAT,   /* The same trace was stored under another path. */
    ROLE_DOUBTFUL, /* It has no back end, and its output has not been seen; or it is a failed link. */
    ROLE_GOOD,     /* Only these count as work that a build did. */
};

/* A job of a traced step that left no trace, so that the figures lack its time. */
enum untraced_job { JOB_NONE, JOB_MODULE_FRONT_END, JOB_DEVICE, UNTRACED_JOB_COUNT };

/* How far a compile's header spans can be trusted; see analysis/repair/repair.h. */
enum header_nesting {
    NESTING_RIGHT,
    NESTING_SWAPPED, /* As clang 18 or earlier wrote them. */
    NESTING_REPAIRED,
    NESTING_LACKS_INPUTS, /* Repaired only as far as can be done without the compile's dependencies. */
    NESTING_LACKS_LINES,  /* Likewise, without the #include lines of some of its files. */
};

enum { FIGURE_UNKNOWN = -1 };

struct compile {
    int64_t id, unit, build;
    enum compile_kind kind;
    enum compile_role role;
    int64_t fingerprint;
    int64_t began_us; /* Since 1970. */
    int64_t total_us, frontend_us;
    int64_t backend_us; /* A link's is summed over its threads, so it can exceed total_us. */
    /* Parts of the front end and of the back end that do not overlap each other. */
    int64_t headers_us, templates_us, machine_us;
    enum header_nesting nesting;
    uint32_t tool;      /* The executable, as a SPAN_OTHER name. */
    uint32_t main_file; /* A SPAN_HEADER name; 0 if not known. */
    /* How many were joined. With none, `total_us` is the step's time, its parts are 0, and it has no spans.
     */
    uint32_t traces;
    enum untraced_job untraced_job;

    /* Attached when they become known. */
    uint32_t flags;                      /* A SPAN_OTHER name, or 0. */
    int64_t inputs;                      /* A set of file versions, the source first; or 0. */
    int64_t wall_us, cpu_us, peak_bytes; /* Or FIGURE_UNKNOWN. */
    bool is_recorded;                    /* `run` saw the step, so nothing else may replace those facts. */
};

static inline bool compile_is_failed_link(const struct compile *compile)
{
    return compile->kind == COMPILE_LINK && compile->role == ROLE_DOUBTFUL;
}

/* False for a link, which needs no trace to be whole, and for a zeroed compile. */
static inline bool compile_is_untraced(const struct compile *compile)
{
    return compile->id && !compile->traces && compile->kind != COMPILE_LINK;
}

enum trace_content {
    CONTENT_NONE,
    CONTENT_COMPILE,
    CONTENT_PREPROCESS,
    CONTENT_DAMAGED,
    CONTENT_PROBE,
    CONTENT_PART, /* A trace that belongs to a unit of another name. */
};

struct packed {
    struct slice by_kind[SPAN_KIND_COUNT];
};
