/* Edits that no compile has seen yet. */
#pragma once

#include "commands/selection.h"

struct edits {
    int64_t count;
    const char *example; /* The key of one of the files. */
};

/* The project's files that are gone, or hold what no unit of a loaded state was compiled from. None unless
 * that is the present state, of a directory that was built where it now is. */
struct edits edits_find(struct query *query, const struct selection *state);
/* For an answer that names lines. */
void edits_add_note(struct query *query, const struct selection *state);
