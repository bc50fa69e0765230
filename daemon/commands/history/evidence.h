/* What is certain about a pair, and how its two clocks compare. Traces hold wall time, which a busy machine
 * inflates by half or more. Files, flags and the counts of events do not vary, so they decide what changed.
 */
#pragma once

#include "commands/history/pair.h"

enum file_state {
    FILE_SAME,
    FILE_EDITED,
    FILE_DOUBTFUL, /* Its content is not known on both sides. */
    FILE_ADDED,
    FILE_REMOVED,
};

enum work { WORK_PARSING, WORK_INSTANTIATING, WORK_OTHER_FRONT_END, WORK_BACK_END, WORK_COUNT };

struct evidence {
    bool has_dependencies;
    bool has_edits, has_other_includes, has_other_flags, has_other_compiler;
    bool has_other_work;   /* Some event ran a different number of times. */
    bool has_other_events; /* Many kinds of event ran on only one side, as at another -O level. */
    int64_t events[WORK_COUNT][SIDE_COUNT];
    int64_t differing_events, differing_lines;

    /* There after evidence_measure(). */
    double scale;     /* How much slower the new side's clock ran. */
    int64_t spike_us; /* What one interruption can add to any span, on the old side's clock. */
    int64_t control_us[SIDE_COUNT];
};

/* Zero it. It remembers what kind of work each event is. */
struct event_kinds {
    struct ids works;
};

/* For a pair that has just begun. It adds the dependencies if it needs them. */
struct evidence evidence_gather(struct pair *pair, struct event_kinds *kinds);
/* Once the pair has its spans. */
void evidence_measure(struct evidence *evidence, const struct pair *pair);
enum file_state evidence_of_file(const struct evidence *evidence, const struct pair *pair,
                                 const struct item *file);

/* New minus old, on the old side's clock. */
static inline int64_t evidence_change_us(const struct evidence *evidence, int64_t old_us, int64_t new_us)
{
    return (int64_t)((double)new_us / evidence->scale) - old_us;
}

/* Load seldom slows one span this much more than the rest of its compile. */
#define CLEAR_RATIO 2.5
/* Nor this much even when it comes and goes, so such a change needs no count to vouch for it. */
#define GROSS_RATIO 8.0
/* The change, if it is by more than `ratio` and an interruption; else 0. */
int64_t evidence_change_beyond_us(const struct evidence *evidence, const int64_t time_us[SIDE_COUNT],
                                  double ratio);

static inline int64_t evidence_clear_change_us(const struct evidence *evidence,
                                               const int64_t time_us[SIDE_COUNT])
{
    return evidence_change_beyond_us(evidence, time_us, CLEAR_RATIO);
}
/* A SPAN_OTHER name of one side, or "". */
const char *evidence_text(const struct pair *pair, enum side side, uint32_t id, struct arena *arena);
