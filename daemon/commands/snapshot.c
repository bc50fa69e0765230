#include "commands/snapshot.h"

#include "commands/answer_cache.h"
#include "commands/revision.h"
#include "store/builds.h"

/* These commands wait until builds have their commits. If the latest has not been looked up, git failed. */
static void note_unidentified_builds(struct query *query)
{
    if (!(commands[query->request->command].flags & COMMAND_HISTORY) &&
        query->request->command != COMMAND_RUN)
        return;
    const struct build latest = store_latest_build(query->database->store, BUILD_NOW, query->arena);
    const char *problem = latest.stage == BUILD_RECORDED ? revision_git_problem(query) : NULL;
    if (problem)
        reply_say(query->reply, BLOCK_NOTE, "builds have no commit yet: %s", problem);
}

bool query_with_snapshot(struct query *query, query_handler handler)
{
    struct readers *readers = query->directories[0].readers;
    struct database database;
    if (!readers_borrow(readers, &database, query->cancelled, query->arena, query->err))
        return false;
    query->database = &database;
    note_unidentified_builds(query);
    const bool ok = answer_cache_answer(readers_answers(readers), query, handler);
    query->database = NULL;
    return readers_return(readers, &database, query->request->command != COMMAND_SQL, query->err) && ok;
}
