#include "ingest/commit/reflog.h"

#include "buildtally/format.h"

#include <assert.h>

struct candidates reflog_candidates(const struct git_moves *moves, int64_t last_moved_us, int64_t began_us,
                                    int64_t ended_us)
{
    assert(moves->count > 0);
    size_t at_end = 0;
    while (at_end + 1 < moves->count && (at_end ? moves->items[at_end].moved_us : last_moved_us) > ended_us)
        at_end++;
    struct candidates found = {0};
    /* Then where HEAD went next, as when the work was committed after the build. */
    for (size_t later = 0; later <= at_end && later < REFLOG_SEARCH_DISTANCE; later++)
        found.moves[found.count++] = at_end - later;
    /* Then where HEAD was earlier in the build. The reflog counts whole seconds. */
    for (size_t move = at_end; move + 1 < moves->count && move - at_end < REFLOG_SEARCH_DISTANCE &&
                               moves->items[move].moved_us + SECOND_US > began_us;
         move++)
        found.moves[found.count++] = move + 1;
    return found;
}

/* It is the branch that the next checkout left, if there was one. */
const char *reflog_branch_at(const struct git_moves *moves, size_t move, const char *present_branch,
                             struct arena *arena)
{
    static const char prefix[] = "checkout: moving from ";
    while (move-- > 0) {
        const char *action = moves->items[move].action;
        if (text_starts(action, prefix)) {
            const char *name =
                arena_copy(arena, action + strlen(prefix), strcspn(action + strlen(prefix), " "));
            return text_same(name, moves->items[move + 1].id) ? NULL : name;
        }
    }
    return present_branch;
}

bool reflog_may_rewrite(const struct git_moves *moves, size_t move)
{
    const char *action = moves->items[move].action;
    const bool follows_reset = move + 1 < moves->count && text_starts(moves->items[move + 1].action, "reset");
    return text_starts(action, "commit (amend)") || (text_starts(action, "commit") && follows_reset) ||
           strstr(action, "(finish): returning to ") ||
           (text_starts(action, "rebase") && !strstr(action, "(start)"));
}
