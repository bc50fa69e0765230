/* A trace with its spans classified by kind, and the list of names that they use.
 * Only numbering the names needs the database, so the steps before and after it run in parallel. */
#pragma once

#include "formats/trace/trace.h"
#include "store/compiles.h"

struct parsed_name {
    struct slice text; /* It points into `trace` or `arena`, and need not end with a NUL. */
    struct digest digest;
    enum span_kind span_kind;
    uint32_t id; /* For the caller to fill in. */
};

struct parsed_frame {
    uint32_t module; /* The detail that stands for the whole module, below the outermost pass. */
    uint32_t depths[SPAN_KIND_COUNT];
    bool is_in_backend, is_in_pass, is_in_loop, is_in_module;
};

/* What is known of one text of the trace. Spans refer to a name by its index in `names` plus one, with 0 for
 * none. */
struct parsed_text {
    uint32_t names[SPAN_KIND_COUNT]; /* One such reference for each use. */
    uint32_t record;                 /* A reference into `records`. */
    uint32_t kind;                   /* enum event_kind; 0 until it is needed. */
    bool is_pass;
};

/* A zeroed one is empty; using one again reuses its memory. */
struct parsed_trace {
    struct trace trace;
    enum trace_content content;
    struct compile compile; /* With the figures that the trace alone gives. */
    const char *tool;
    const char *main_file; /* As spelled, or NULL. */
    bool is_windows;
    VECTOR(struct parsed_name) names;
    struct packed packed;

    uint32_t steps;
    struct arena arena;
    VECTOR(struct parsed_text) texts;
    VECTOR(struct parsed_frame) frames;
    VECTOR(struct record) records;
    struct ids members; /* For each call-graph component of several functions: how many, then their names. */
    struct buffer values[SPAN_KIND_COUNT];
};

/* In a classified span, `scratch` is the span kind, `name` and `detail` refer to `names`, and `depth`
 * counts only its span kind. A detail with this bit is an index into `members`. */
#define PARSED_COMPONENT UINT32_C(0x80000000)

/* Classifies the spans of `parsed->trace` in place. Static initialisers have the same names in every unit, so
 * `unit` is added to them. */
void parsed_trace_classify(struct parsed_trace *parsed, const char *unit);
/* Call it for each span or name, so that texts which were spilled do not pile up in memory as they are read.
 */
static inline void parsed_trace_limit_memory(struct parsed_trace *parsed)
{
    if (++parsed->steps % (1 << 16) == 0)
        spill_rest(&parsed->trace.spill);
}

/* Fills `packed`, once the names have their ids. After that, only `packed` and `compile` are needed. */
void parsed_trace_pack(struct parsed_trace *parsed);
/* Frees all but `compile` and `packed`. */
void parsed_trace_keep_packed(struct parsed_trace *parsed);
void parsed_trace_release(struct parsed_trace *parsed);
