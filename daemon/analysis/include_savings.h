/* What deleting each of the project's #include lines would save, and which of them lead to a header. */
#pragma once

#include "analysis/edit.h"
#include "analysis/include_graph.h"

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

/* Adds the current unit of a linked and priced graph, unless its dependencies are not known. */
void line_savings_add(struct line_savings *savings, const struct include_graph *graph);
/* To delete a directive, which leads to the file `header`. */
struct include_edit include_edit_of(const struct directives *directives, uint32_t directive, uint32_t header);
/* False for a line that code cannot do without, such as that of a file's own header or of its definitions. */
bool include_edit_may_work(const struct include_edit *edit);
/* Proposes to delete the lines that save at least `least_us` and are worth trying. */
void line_savings_propose(const struct line_savings *savings, const struct directives *directives,
                          int64_t least_us, struct edit_list *edits);

/* The last line of the project's own on some chain of includes to one header. */
struct including_line {
    int64_t units;    /* Those that have such a chain. */
    int64_t only_way; /* Those that would lose the header without the line. */
};

/* By directive. A zeroed one is empty; release it with free(lines.items). */
struct including_lines {
    struct including_line *items;
    size_t count, capacity;
};

/* Adds the current unit of a linked graph. */
void including_lines_add(struct including_lines *lines, const struct include_graph *graph,
                         uint32_t header_file);
