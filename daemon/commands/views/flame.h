/* Flame graphs of a whole selection: equal stacks are merged, and the widest of siblings comes first. */
#pragma once

#include "commands/selection.h"
#include "commands/views/frame.h"

enum flame_root { ROOT_PHASE, ROOT_HEADER, ROOT_DIRECTORY, ROOT_NAMESPACE, ROOT_COUNT };

/* As --root spells them. */
extern const char *const flame_root_names[ROOT_COUNT];

struct flame_frame {
    int64_t total_us, self_us;
    uint32_t name; /* A position in the names. */
    uint32_t depth;
    enum frame_kind kind;
};

/* Set the first three fields, and zero the rest. */
struct flame {
    enum flame_root root;
    bool is_bottom_up;
    /* Templates and functions go by their names without arguments, and, from the top down, each of the
     * costliest headers stands on the nearest other such header, whatever lies between. */
    bool is_condensed;
    /* Each frame is followed by those on it. The first is the whole: all compiles and links. */
    struct flame_frame *frames;
    size_t frame_count;
};

struct flame_limits {
    int64_t frames;    /* In each graph, beside the whole and the rests; INT32_MAX for all. */
    size_t name_bytes; /* Longer names are cut. */
};

/* Fills several graphs at once from a loaded selection, and the names that they share. Everything belongs to
 * the query. */
bool flames_make(struct query *query, struct selection *selection, struct flame *flames, size_t count,
                 struct flame_limits limits, struct strings *names);
