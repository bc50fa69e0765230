/* One row of a timing report that a compiler printed. Numbers in these enums are stored. */
#pragma once

#include "buildtally/text.h"

enum timer_kind {
    TIMER_PASS,
    TIMER_ANALYSIS,
    TIMER_PHASE, /* Any other timer. It holds passes, or is a part of one. */
    TIMER_KIND_COUNT
};

enum timer_figure {
    TIMER_WALL_US,
    TIMER_CPU_US,
    TIMER_NET_BYTES, /* LLVM's Mem: the change in allocated bytes, which may be negative. */
    TIMER_GC_BYTES,  /* GCC's GGC: the garbage-collected bytes that were allocated. */
    TIMER_FIGURE_COUNT
};

struct timer {
    enum timer_kind kind;
    const char *section; /* The table that a phase was in; "" for the others. */
    const char *name;
    double figures[TIMER_FIGURE_COUNT]; /* NaN for one that the report does not give. */
};

struct timers {
    struct timer *items;
    size_t count, capacity;
};
