/* Which commits a build may have been made from, by where HEAD has been. These are only candidates: their
 * content decides. A move is an index into the reflog, which is newest first. No I/O. */
#pragma once

#include "formats/git_output.h"

enum { REFLOG_SEARCH_DISTANCE = 8 };

struct candidates {
    size_t moves[2 * REFLOG_SEARCH_DISTANCE]; /* Likeliest first, beginning with HEAD as the build ended. */
    size_t count;
};

/* `last_moved_us` is the newest move's time, which may be more exact than the reflog's whole seconds. */
struct candidates reflog_candidates(const struct git_moves *moves, int64_t last_moved_us, int64_t began_us,
                                    int64_t ended_us);
/* The branch that was checked out at a move, or NULL if HEAD was detached. */
const char *reflog_branch_at(const struct git_moves *moves, size_t move, const char *present_branch,
                             struct arena *arena);
/* Whether the move may have replaced other commits: an amend, a rebase, or a squash by reset. */
bool reflog_may_rewrite(const struct git_moves *moves, size_t move);
