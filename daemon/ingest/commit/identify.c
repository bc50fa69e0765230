#include "ingest/commit/identify.h"

#include "base/log.h"
#include "buildtally/format.h"
#include "ingest/commit/reflog.h"
#include "ingest/project/source_root.h"
#include "store/names.h"

#include <assert.h>

enum { RECENT_BUILDS = 100, MOST_ANCESTORS = 1000 };
#define MOVES_SEEN "moves_seen_us"

struct search {
    struct identifier *identifier;
    struct arena arena;
    struct git_moves moves;
    int64_t last_moved_us; /* The newest move's time, finer than the reflog has it where that can be told. */
    const char *branch;
    struct builds builds;
    bool is_match_updated;
};

void identifier_release(struct identifier *identifier)
{
    match_close(&identifier->match);
    text_replace(&identifier->matched_commit, NULL);
}

static bool fail_match(struct identifier *identifier, const char *commit, const struct error *err)
{
    log_line("cannot read commit %s: %s", commit, err->message);
    identifier_release(identifier);
    return false;
}

static bool open_match(struct search *search, const char *commit)
{
    struct identifier *identifier = search->identifier;
    const int64_t names_epoch = store_names_epoch(identifier->store);
    if (text_same(commit, identifier->matched_commit) && names_epoch == identifier->names_epoch)
        return true;
    struct error err = {0};
    match_close(&identifier->match);
    text_replace(&identifier->matched_commit, commit);
    identifier->names_epoch = names_epoch;
    search->is_match_updated = false;
    return match_open(&identifier->match, identifier->store, build_files_repository(identifier->files),
                      commit, &err) ||
           fail_match(identifier, commit, &err);
}

static bool prepare_match(struct search *search, const char *commit)
{
    struct identifier *identifier = search->identifier;
    struct error err = {0};
    if (!open_match(search, commit))
        return false;
    search->is_match_updated =
        search->is_match_updated ||
        match_update(&identifier->match, build_files_repository(identifier->files), true, &err);
    return search->is_match_updated || fail_match(identifier, commit, &err);
}

/* A submodule may be checked out at any time. After a scan, the next build may be far off. */
static bool is_match_worth_keeping(const struct search *search)
{
    const struct git_files *files = &search->identifier->match.content.files;
    for (const struct git_file *file = files->items; file < VECTOR_END(files); file++)
        if (file->is_unread_submodule)
            return false;
    return search->builds.count && search->builds.items[0].origin == ORIGIN_WATCHED;
}

static void assign(struct search *search, struct build *build, size_t move, bool is_dirty)
{
    build->commit = search->moves.items[move].id;
    build->subject = search->moves.items[move].subject;
    build->branch = reflog_branch_at(&search->moves, move, search->branch, &search->arena);
    build->is_dirty = is_dirty;
}

static bool try_move(struct search *search, struct build *build, size_t move)
{
    assert(move < search->moves.count);
    const bool fits =
        prepare_match(search, search->moves.items[move].id) && match_fits(&search->identifier->match, build);
    if (fits)
        assign(search, build, move, false);
    return fits;
}

static void identify(struct search *search, struct build *build)
{
    /* What a scan finds may have been built over weeks. */
    const int64_t began_us = build->origin == ORIGIN_WATCHED ? build->began_us : build->ended_us;
    const struct candidates candidates =
        reflog_candidates(&search->moves, search->last_moved_us, began_us, build->ended_us);
    for (size_t i = 0; i < candidates.count; i++)
        if (try_move(search, build, candidates.moves[i]))
            return;
    /* A build that was found afterwards may have been made anywhere, so HEAD says nothing about it. */
    if (build->origin == ORIGIN_WATCHED)
        assign(search, build, candidates.moves[0], true);
}

static int64_t date_last_move(struct search *search)
{
    const int64_t second_us = search->moves.items[0].moved_us;
    const int64_t written_us =
        source_root_reflog_written_us(search->identifier->files->layout.roots.checkout);
    return written_us / SECOND_US == second_us / SECOND_US ? written_us : second_us;
}

static void identify_new_builds(struct search *search)
{
    struct identifier *identifier = search->identifier;
    search->last_moved_us = search->moves.count ? date_last_move(search) : 0;
    const bool has_files = search->moves.count && open_match(search, search->moves.items[0].id);
    for (size_t i = 0; i < search->builds.count && has_files; i++)
        if (search->builds.items[i].stage == BUILD_RECORDED)
            configure_inputs_complete(identifier->inputs, &search->builds.items[i],
                                      &identifier->match.content.files);
    for (struct build *build = search->builds.items; build < VECTOR_END(&search->builds); build++) {
        if (build->stage != BUILD_RECORDED)
            continue;
        build->stage = BUILD_IDENTIFIED;
        if (has_files)
            identify(search, build);
        store_put_build(identifier->store, build);
    }
}

static bool is_among(const struct strings *commits, const char *commit)
{
    for (size_t i = 0; i < commits->count; i++)
        if (text_same(commits->items[i], commit))
            return true;
    return false;
}

/* A later commit with a build's content becomes that build's, if it had no clean commit or the move replaced
 * it. */
static void follow_move(struct search *search, size_t move)
{
    const struct git_commit *commit = &search->moves.items[move];
    struct strings ancestors = {0};
    struct error ignored; /* The builds then keep the commits that they have. */
    const bool rewrites = reflog_may_rewrite(&search->moves, move) &&
                          git_list_commits(build_files_repository(search->identifier->files), commit->id,
                                           MOST_ANCESTORS, &ancestors, &search->arena, &ignored);
    for (struct build *build = search->builds.items; build < VECTOR_END(&search->builds); build++) {
        if (build->stage != BUILD_IDENTIFIED || build->ended_us >= commit->moved_us + SECOND_US)
            continue;
        const bool lacks_commit =
            !build->commit || build->is_dirty || (rewrites && !is_among(&ancestors, build->commit));
        if (lacks_commit && try_move(search, build, move))
            store_put_build(search->identifier->store, build);
    }
}

static void follow_new_moves(struct search *search)
{
    struct identifier *identifier = search->identifier;
    const struct git_commit *newest = search->moves.items;
    const uint64_t position =
        digest_text(newest->id).low + digest_text(newest->action).low + (uint64_t)newest->moved_us;
    if (position == identifier->head_position)
        return;
    identifier->head_position = position;
    const int64_t seen_us = store_meta_integer(identifier->store, MOVES_SEEN);
    for (size_t move = search->moves.count; move-- > 0;)
        if (search->moves.items[move].moved_us >= seen_us)
            follow_move(search, move);
    store_set_meta_integer(identifier->store, MOVES_SEEN, newest->moved_us);
}

void identify_builds(struct identifier *identifier)
{
    struct search search = {.identifier = identifier};
    struct error err = {0};
    const bool has_new_builds = identifier->has_new_builds || identifier->awaits_git;
    identifier->awaits_git = build_files_has_repository(identifier->files) &&
                             !git_read_moves(build_files_repository(identifier->files), &search.moves,
                                             &search.branch, &search.arena, &err) &&
                             err.code != ERROR_MISSING;
    if (identifier->awaits_git && identifier->has_new_builds)
        log_line("builds in '%s' get no commit yet: %s", identifier->files->layout.roots.build, err.message);
    if (search.moves.count || has_new_builds) {
        store_begin(identifier->store);
        search.builds = store_builds(identifier->store, BUILD_NOW, RECENT_BUILDS, &search.arena);
    }
    if (has_new_builds && !identifier->awaits_git)
        identify_new_builds(&search);
    if (search.moves.count)
        follow_new_moves(&search);
    identifier->has_new_builds = false;
    if (!is_match_worth_keeping(&search))
        identifier_release(identifier);
    arena_release(&search.arena);
}
