/* Headers that several lines hold in together, so that none of those lines saves anything alone. */
#pragma once

#include "analysis/edit.h"
#include "analysis/include_graph.h"

struct held_header {
    struct ids lines; /* Directives, all in the project's headers. */
    int64_t saving_us, units;
    bool is_held_twice; /* In some unit. */
};

/* By file. A zeroed one is empty. */
struct joint_lines {
    struct held_header *items;
    size_t count, capacity;
};

/* Adds the current unit of a linked and priced graph. */
void joint_lines_add(struct joint_lines *headers, const struct include_graph *graph);
/* Proposes to delete each set of lines that saves at least `least_us`. The edits' lists belong to `arena`. */
void joint_lines_propose(const struct joint_lines *headers, const struct directives *directives,
                         int64_t least_us, struct edit_list *edits, struct arena *arena);
void joint_lines_release(struct joint_lines *headers);
