#include "commands/revision.h"

#include "ingest/match.h"
#include "ingest/project/source_root.h"
#include "store/compiles.h"

#include <inttypes.h>

enum { MOST_ANCESTORS = 1000 };
/* Under `run`, even a make that compiles nothing leaves a state. */
#define BUILD_IT "check it out and build it with 'buildtally run'"

static bool name_nearest(struct query *query, const struct builds *builds, const char *revision)
{
    struct strings ancestors = {0};
    struct error ignored;
    (void)git_list_commits(revision_repository(query, query->database), revision, MOST_ANCESTORS, &ancestors,
                           query->arena, &ignored);
    error_set(query->err, ERROR_MISSING, "no state is known to have been built from '%s'", revision);
    for (size_t i = 0; i < ancestors.count; i++) {
        const int64_t build = match_find_recorded(builds, ancestors.items[i]);
        if (build)
            return error_hint(query->err,
                              "the nearest is its ancestor %.7s, built as @%" PRId64 "; or " BUILD_IT,
                              ancestors.items[i], build);
    }
    for (const struct build *build = builds->items; build < VECTOR_END(builds); build++)
        if (build->commit && !build->is_dirty)
            return error_hint(
                query->err, "the nearest is the later or unrelated %.7s, built as @%" PRId64 "; or " BUILD_IT,
                build->commit, build->id);
    return error_hint(query->err, BUILD_IT "; 'buildtally log' lists the builds");
}

struct repository revision_repository(const struct query *query, const struct database *database)
{
    const char *checkout = database->exported_path ? NULL : database->layout.roots.checkout;
    return (struct repository){checkout && source_root_repository(checkout, query->arena) ? checkout : NULL,
                               query->request->environment};
}

/* NULL if git knows none. `problem` becomes the reason if git could not tell, and else NULL. */
static const char *find_commit(struct query *query, const char *revision, const char **problem)
{
    const struct repository repository = revision_repository(query, query->database);
    const char *commit = NULL;
    struct error err = {0};
    const bool has_failed = repository.checkout &&
                            !git_resolve(repository, revision, &commit, query->arena, &err) &&
                            err.code != ERROR_MISSING;
    *problem = has_failed ? arena_string(query->arena, err.message) : NULL;
    return commit;
}

const char *revision_git_problem(struct query *query)
{
    const char *problem = NULL;
    (void)find_commit(query, "HEAD", &problem);
    return problem;
}

bool revision_exists(struct query *query, const char *revision)
{
    const char *ignored = NULL;
    return find_commit(query, revision, &ignored) != NULL;
}

bool revision_resolve(struct query *query, const char *revision, int64_t *build)
{
    /* git would take a range for its last commit. */
    if (strstr(revision, "..") && !strstr(revision, "../")) {
        error_set(query->err, ERROR_USAGE, "'%s' is a range, and a REF names one state", revision);
        return error_hint(query->err, "give 'diff' the two ends apart, as in 'buildtally diff main HEAD'");
    }
    const struct builds builds = store_builds(query->database->store, BUILD_NOW, -1, query->arena);
    const char *problem = NULL;
    const char *commit = find_commit(query, revision, &problem);
    *build = 0;
    if (commit)
        return match_find_build(query->database->store, revision_repository(query, query->database), commit,
                                &builds, build, query->err) &&
               (*build || name_nearest(query, &builds, revision));
    *build = match_find_recorded(&builds, revision);
    if (*build && problem)
        reply_say(query->reply, BLOCK_NOTE, "'%s' is taken as it was when it was last built: %s", revision,
                  problem);
    if (*build)
        return true;
    if (problem)
        return error_set(query->err, ERROR_SYSTEM, "cannot look up '%s': %s", revision, problem);
    error_set(query->err, ERROR_MISSING,
              query->database->exported_path
                  ? "'%s' is not a build, a label, a commit id or a branch that the exported database records"
                  : "'%s' is not a build, a label, an exported database or a git revision",
              revision);
    return error_hint(query->err, "'buildtally log' lists builds as @N, with their commits and labels");
}
