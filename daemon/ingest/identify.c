#include "base/log.h"
#include "buildtally/file.h"
#include "buildtally/format.h"
#include "ingest/match.h"
#include "ingest/project/source_root.h"
#include "ingest/session.h"

enum { RECENT_BUILDS = 100, MOST_CANDIDATES = 8, MOST_ANCESTORS = 1000 };
#define MOVES_SEEN "moves_seen_us"

struct search {
    struct ingest *ingest;
    struct arena arena;
    struct git_moves moves;
    int64_t last_moved_us; /* The newest move's time, finer than the reflog has it where that can be told. */
    const char *branch;
    struct builds builds;
    struct match match;
    const char *matched_commit; /* The one that `match` is open for. */
};

static bool open_match(struct search *search, const char *commit)
{
    if (text_same(commit, search->matched_commit))
        return true;
    struct error err = {0};
    match_close(&search->match);
    const bool ok = match_open(&search->match, search->ingest->store, setup_repository(search->ingest),
                               commit, true, &err);
    search->matched_commit = ok ? commit : NULL;
    if (!ok)
        log_line("cannot read commit %s: %s", commit, err.message);
    return ok;
}

/* The branch that was checked out at a move: the one that the next checkout left, else today's. */
static const char *branch_at(struct search *search, size_t move)
{
    static const char prefix[] = "checkout: moving from ";
    while (move-- > 0) {
        const char *action = search->moves.items[move].action;
        if (text_starts(action, prefix)) {
            const char *name =
                arena_copy(&search->arena, action + strlen(prefix), strcspn(action + strlen(prefix), " "));
            return text_same(name, search->moves.items[move + 1].id) ? NULL : name;
        }
    }
    return search->branch;
}

static void assign(struct search *search, struct build *build, size_t move, bool is_dirty)
{
    build->commit = search->moves.items[move].id;
    build->subject = search->moves.items[move].subject;
    build->branch = branch_at(search, move);
    build->is_dirty = is_dirty;
}

static bool try_move(struct search *search, struct build *build, size_t move)
{
    const bool fits = move < search->moves.count && open_match(search, search->moves.items[move].id) &&
                      match_fits(&search->match, build);
    if (fits)
        assign(search, build, move, false);
    return fits;
}

/* First where HEAD was as the build ended, then where it went next. The reflog counts in seconds, so the
 * moves of that last second may have come after the build too. */
static void identify(struct search *search, struct build *build)
{
    const struct git_commit *moves = search->moves.items;
    size_t then = 0;
    while (then + 1 < search->moves.count &&
           (then ? moves[then].moved_us : search->last_moved_us) > build->ended_us)
        then++;
    if (try_move(search, build, then))
        return;
    for (size_t later = 1; later <= then && later < MOST_CANDIDATES; later++)
        if (try_move(search, build, then - later))
            return;
    for (size_t move = then; move < search->moves.count && move - then < MOST_CANDIDATES &&
                             moves[move].moved_us + SECOND_US > build->ended_us;
         move++)
        if (try_move(search, build, move + 1))
            return;
    /* Of a build that nobody saw, HEAD at its end says nothing. */
    if (build->origin == ORIGIN_WATCHED)
        assign(search, build, then, true);
}

static int64_t date_last_move(struct search *search)
{
    const int64_t second_us = search->moves.items[0].moved_us;
    const char *repository = source_root_repository(search->ingest->layout.roots.checkout, &search->arena);
    struct stat status = {0};
    (void)file_signature(arena_format(&search->arena, "%s/.git/logs/HEAD", repository ? repository : ""),
                         &status);
    const int64_t written_us = file_mtime_ns(&status) / 1000;
    return written_us / SECOND_US == second_us / SECOND_US ? written_us : second_us;
}

static void identify_new_builds(struct search *search)
{
    struct ingest *ingest = search->ingest;
    search->last_moved_us = search->moves.count ? date_last_move(search) : 0;
    struct git_files files = {0};
    struct error err = {0};
    const bool has_files =
        search->moves.count &&
        git_list_files(setup_repository(ingest), search->moves.items[0].id, &files, &search->arena, &err);
    for (size_t i = 0; i < search->builds.count && has_files; i++)
        if (search->builds.items[i].stage == BUILD_RECORDED)
            setup_complete(ingest, &search->builds.items[i], &files);
    for (struct build *build = search->builds.items; build < VECTOR_END(&search->builds); build++) {
        if (build->stage != BUILD_RECORDED)
            continue;
        build->stage = BUILD_IDENTIFIED;
        if (has_files)
            identify(search, build);
        store_put_build(ingest->store, build);
    }
}

/* Whether the move may have put its commit in the place of others: an amend, a rebase, or a squash by reset.
 */
static bool may_rewrite(const struct git_moves *moves, size_t move)
{
    const char *action = moves->items[move].action;
    const bool follows_reset = move + 1 < moves->count && text_starts(moves->items[move + 1].action, "reset");
    return text_starts(action, "commit (amend)") || (text_starts(action, "commit") && follows_reset) ||
           strstr(action, "(finish): returning to ") ||
           (text_starts(action, "rebase") && !strstr(action, "(start)"));
}

static bool is_among(const struct strings *commits, const char *commit)
{
    for (size_t i = 0; i < commits->count; i++)
        if (text_same(commits->items[i], commit))
            return true;
    return false;
}

/* A commit made after a build names it if it had no commit yet, or one that the move has replaced. */
static void follow_move(struct search *search, size_t move)
{
    const struct git_commit *commit = &search->moves.items[move];
    struct strings ancestors = {0};
    struct error ignored; /* The builds then keep the commits that they have. */
    const bool rewrites = may_rewrite(&search->moves, move) &&
                          git_list_commits(setup_repository(search->ingest), commit->id, MOST_ANCESTORS,
                                           &ancestors, &search->arena, &ignored);
    for (struct build *build = search->builds.items; build < VECTOR_END(&search->builds); build++) {
        if (build->stage != BUILD_IDENTIFIED || build->ended_us >= commit->moved_us + SECOND_US)
            continue;
        const bool lacks_commit =
            !build->commit || build->is_dirty || (rewrites && !is_among(&ancestors, build->commit));
        if (lacks_commit && try_move(search, build, move))
            store_put_build(search->ingest->store, build);
    }
}

static void follow_new_moves(struct search *search)
{
    struct ingest *ingest = search->ingest;
    const struct git_commit *newest = search->moves.items;
    const uint64_t position =
        digest_text(newest->id).low + digest_text(newest->action).low + (uint64_t)newest->moved_us;
    if (position == ingest->head_position)
        return;
    ingest->head_position = position;
    const int64_t seen_us = store_meta_integer(ingest->store, MOVES_SEEN);
    for (size_t move = search->moves.count; move-- > 0;)
        if (search->moves.items[move].moved_us >= seen_us)
            follow_move(search, move);
    store_set_meta_integer(ingest->store, MOVES_SEEN, newest->moved_us);
}

void identify_builds(struct ingest *ingest)
{
    struct search search = {.ingest = ingest};
    struct error err = {0};
    const bool has_new_builds = ingest->has_unidentified_builds || ingest->awaits_git;
    ingest->awaits_git =
        setup_has_repository(ingest) &&
        !git_read_moves(setup_repository(ingest), &search.moves, &search.branch, &search.arena, &err) &&
        err.code != ERROR_MISSING;
    if (ingest->awaits_git && ingest->has_unidentified_builds)
        log_line("builds in '%s' get no commit yet: %s", ingest->layout.roots.build, err.message);
    if (search.moves.count || has_new_builds) {
        store_begin(ingest->store);
        setup_record_content(ingest);
        search.builds = store_builds(ingest->store, BUILD_NOW, RECENT_BUILDS, &search.arena);
    }
    if (has_new_builds && !ingest->awaits_git)
        identify_new_builds(&search);
    if (search.moves.count)
        follow_new_moves(&search);
    ingest->has_unidentified_builds = false;
    match_close(&search.match);
    arena_release(&search.arena);
}
