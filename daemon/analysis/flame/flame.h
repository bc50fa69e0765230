/* Flame graphs of many compiles: equal stacks are merged, and the widest of siblings comes first.
 *
 * A large build has millions of distinct stacks, and nearly all are too narrow to see. So the compiles are
 * added twice. The first pass merges only samples, taken at even steps of time, to learn which stacks are
 * wide. The second adds up the exact time of those, and gives all other time to a "rest" frame. */
#pragma once

#include "analysis/flame/reshape.h"
#include "analysis/flame/stack_tree.h"

enum flame_root { ROOT_PHASE, ROOT_HEADER, ROOT_DIRECTORY, ROOT_NAMESPACE, ROOT_COUNT };

struct flame_frame {
    int64_t total_us, self_us;
    uint32_t name; /* A position in the names. */
    uint32_t depth;
    enum frame_kind kind;
};

/* Set the first four fields, and zero the rest. */
struct flame {
    enum flame_root root;
    bool is_bottom_up;
    /* Templates and functions go by their names without arguments, and, from the top down, each of the
     * costliest headers stands on the nearest other such header, whatever lies between. */
    bool is_condensed;
    bool keeps_includers; /* Condenses only the names, so that every header keeps its whole width. */
    /* Each frame is followed by those on it. The first is the whole: all compiles and links. */
    struct flame_frame *frames;
    size_t frame_count;
};

/* Merges stacks into several graphs at once. */
struct flame_merger {
    const struct reshaper *reshaper;
    const struct flame *flames;
    struct stack_tree *trees; /* One for each flame. */
    size_t count;
    int64_t most_frames;
    int64_t period_us, clock_us; /* Of the sampling; a period of 0 takes everything. */
    bool is_first_pass;
    struct stacks sampled, reshaped;
};

/* Starts the first pass. `total_us` is the time of all compiles, and `most_frames` the limit for each graph.
 */
struct flame_merger flame_merger_make(const struct reshaper *reshaper, const struct flame *flames,
                                      size_t count, int64_t total_us, int64_t most_frames);
/* It changes `stacks`. */
void flame_merger_add(struct flame_merger *merger, const struct state_entry *entry, struct stacks *stacks);
/* Starts the second pass. Returns a copy, to which another thread may add some of the compiles. */
struct flame_merger flame_merger_begin_second_pass(struct flame_merger *merger);
/* Takes in the copy's times, releases it, and cuts the trees down to the limit. */
void flame_merger_finish(struct flame_merger *merger, struct flame_merger *copy);
void flame_merger_release(struct flame_merger *merger);
