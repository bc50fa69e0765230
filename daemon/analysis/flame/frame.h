/* What a box in a flame graph stands for. */
#pragma once

#include "model/compile.h"

enum frame_kind {
    FRAME_ALL,
    FRAME_PHASE,      /* `key` is an enum phase. */
    FRAME_IN_HEADERS, /* The phase of parsing headers, together with what they instantiate. */
    FRAME_DIRECTORY,  /* `key` is a position in a list of places, as it is for a unit. */
    FRAME_UNIT,
    FRAME_NAMESPACE, /* `key` is any one name in it, and `event` is that name's span kind. So too for a class.
                      */
    FRAME_CLASS,
    FRAME_CLASS_TEMPLATE, /* The class of a name that has lost its arguments. */
    FRAME_HEADER,
    FRAME_TEMPLATE, /* With its span kind as `event`, it stands for all instances of the template; so too a
                       function. */
    FRAME_FUNCTION,
    FRAME_PASS, /* `event` names it. */
    FRAME_TASK, /* Any other span: `event` with the detail `key`, if it has one. */
    FRAME_UNTRACED,
    FRAME_DEEPER,
    FRAME_REST,
    FRAME_KIND_COUNT
};

_Static_assert(FRAME_KIND_COUNT <= 16, "a kind has four bits");

struct frame {
    uint32_t kind : 4, event : 28;
    uint32_t key;
};

static inline struct frame frame_of(enum frame_kind kind, uint32_t event, uint32_t key)
{
    return (struct frame){kind & 0xFU, event & 0xFFFFFFFU, key};
}

/* Of a template or a function. */
static inline enum span_kind frame_span_kind(struct frame frame)
{
    return frame.kind == FRAME_TEMPLATE ? SPAN_TEMPLATE : SPAN_FUNCTION;
}

static inline bool frame_is_symbol(struct frame frame)
{
    return frame.kind == FRAME_TEMPLATE || frame.kind == FRAME_FUNCTION;
}
