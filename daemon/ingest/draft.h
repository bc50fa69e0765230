/* A trace on its way to being a compile: sorted into span kinds, with the names that it needs, then packed.
 * Only numbering the names needs the database, so the steps before and after it run in parallel. */
#pragma once

#include "formats/trace/trace.h"
#include "store/compiles.h"

struct draft_name {
    struct slice text; /* It points into the trace or the draft, and need not end with a NUL. */
    struct digest digest;
    enum span_kind span_kind;
    uint32_t id; /* For the caller to fill in. */
};

struct draft_frame {
    uint32_t module; /* The detail that stands for the whole module, below the outermost pass. */
    uint32_t depths[SPAN_KIND_COUNT];
    bool is_in_backend, is_in_pass, is_in_loop, is_in_module;
};

struct draft_text {
    uint32_t names[SPAN_KIND_COUNT]; /* Its position in `names` for each use, counted from 1. */
    uint32_t record;                 /* The same in `records`. */
    uint32_t kind;                   /* enum event_kind; 0 until it is needed. */
    bool is_pass;
};

/* A zeroed draft is empty; using one again reuses its memory. */
struct draft {
    struct trace trace;
    enum trace_content content;
    struct compile compile; /* With the figures that the trace alone gives. */
    const char *tool;
    const char *main_file; /* As spelled, or NULL. */
    bool is_windows;
    VECTOR(struct draft_name) names;
    struct packed packed;

    uint32_t steps;
    struct arena arena;
    VECTOR(struct draft_text) texts;
    VECTOR(struct draft_frame) frames;
    VECTOR(struct record) records;
    struct ids members; /* For each call-graph component of several functions: how many, then their names. */
    struct buffer values[SPAN_KIND_COUNT];
};

/* In a sorted span, `scratch` is the span kind, `name` and `detail` are positions in `names`, and `depth`
 * counts only its span kind. A detail with this bit is a position in `members`. */
#define DRAFT_COMPONENT UINT32_C(0x80000000)

/* Sorts `draft->trace`, changing its spans. `unit` keeps each unit's helper functions apart. */
void draft_sort(struct draft *draft, const char *unit);
/* Call it for each span or name, so that texts which were spilled do not pile up in memory as they are read.
 */
static inline void draft_step(struct draft *draft)
{
    if (++draft->steps % (1 << 16) == 0)
        spill_rest(&draft->trace.spill);
}

/* Fills `packed`, once the names have their ids. After that, only `packed` and `compile` are needed. */
void draft_pack(struct draft *draft);
/* Gives back all but the packed values. */
void draft_shed(struct draft *draft);
void draft_release(struct draft *draft);
