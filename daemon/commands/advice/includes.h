/* What deleting each of the project's #include lines would save. */
#pragma once

#include "commands/advice/include_graph.h"

struct line_saving {
    int64_t saving_us;
    int64_t units;   /* Those that would no longer include the header. */
    int64_t readers; /* Those that read the line. */
    uint32_t header; /* The file that it leads to. */
};

/* By directive. A zeroed one is empty; release it with free(savings.items). */
struct line_savings {
    struct line_saving *items;
    size_t count, capacity;
};

/* Adds the loaded unit, unless its dependencies are not known. */
void line_savings_add(struct line_savings *savings, const struct include_graph *graph);

/* For `show HEADER`: the lines through which units include it. Or a note on what that needs. */
void show_keeping_lines(struct query *query, const struct selection *selection, uint32_t header,
                        int64_t limit);
