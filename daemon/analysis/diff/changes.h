/* What differs for certain between two compiles. Files, flags and event counts do not vary with the machine's
 * load, so they decide what changed; times only say what it cost. */
#pragma once

#include "analysis/diff/pair.h"

/* Several of the scheduler's time slices. A shorter time may be all due to an interruption. */
enum { SAMPLE_US = 20000 };

enum file_state {
    FILE_SAME,
    FILE_EDITED,
    FILE_UNKNOWN, /* Its content is not known on both sides. */
    FILE_ADDED,
    FILE_REMOVED,
};

struct changes {
    const struct pair *pair;
    bool has_dependencies; /* Both compiles' inputs are known. */
    bool has_other_flags, has_other_compiler;
    struct slice compilers[SIDE_COUNT]; /* Their names, if they differ. */
    bool uses_pch[SIDE_COUNT];
    bool is_traced;      /* Both compiles have counts of events. Without them, all below are 0. */
    bool has_other_work; /* Some event ran a different number of times. */
    int64_t events[WORK_COUNT][SIDE_COUNT];
    int64_t differing_events;
    int64_t evaluating_us[SIDE_COUNT];

    /* Set by changes_add_inputs(). */
    bool has_edits, has_other_includes;
    int64_t lines[SIDE_COUNT]; /* Of code, in all the inputs. */
};

/* Of a pair that has its events and toolchains. */
struct changes changes_find(const struct pair *pair);
/* Whether the pair's inputs could add anything. If so, give it them, and call changes_add_inputs(). */
bool changes_need_inputs(const struct changes *changes);
void changes_add_inputs(struct changes *changes);

enum file_state changes_file_state(const struct changes *changes, uint32_t number);
