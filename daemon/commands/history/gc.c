#include "base/map.h"
#include "buildtally/format.h"
#include "commands/handlers.h"
#include "ingest/ingest.h"
#include "ingest/match.h"
#include "ingest/project/source_root.h"
#include "store/builds.h"
#include "store/compiles.h"
#include "store/layout.h"
#include "store/prune.h"

struct gc_options {
    int64_t before_us;
    bool drops_commits, drops_labels, is_dry_run;
};

static bool is_labelled(const struct labels *labels, int64_t build)
{
    for (size_t i = 0; i < labels->count; i++)
        if (labels->items[i].build == build)
            return true;
    return false;
}

/* Builds come newest first. A commit keeps its last state, and also its last one without gaps, which is
 * the one that a git revision resolves to. */
static bool is_last_of_commit(struct map *seen, const struct build *build)
{
    if (!build->commit || build->is_dirty)
        return false;
    const struct digest key = digest_text(build->commit);
    const uint32_t wholeness = build->gaps ? 1 : 2;
    const bool is_last = map_get(seen, key) < wholeness;
    if (is_last)
        map_put(seen, key, wholeness);
    return is_last;
}

/* A build with edits, or with no commit, may have the content of a commit that was never checked out here:
 * one from another worktree, or one that was fetched later. Adds the builds that such commits find. */
static bool find_by_content(struct query *query, struct store *store, const struct builds *builds,
                            struct map *found)
{
    const struct repository repository = {store_layout(store, query->arena).roots.checkout,
                                          query->request->environment};
    int64_t since_us = INT64_MAX;
    struct map seen = {0};
    for (const struct build *build = builds->items; build < VECTOR_END(builds); build++) {
        if (build->commit && !build->is_dirty)
            map_put(&seen, digest_text(build->commit), 1);
        else if (build_is_listed(build) && !build->outdated)
            since_us = builds->items[builds->count - 1].began_us;
    }
    struct strings commits = {0};
    bool ok = since_us == INT64_MAX || !repository.checkout ||
              !source_root_repository(repository.checkout, query->arena) ||
              git_list_recent_commits(repository, since_us, &commits, query->arena, query->err);
    for (uint32_t i = 0; ok && i < commits.count; i++) {
        int64_t build = 0;
        if (map_intern(&seen, digest_text(commits.items[i]), i + 2) == i + 2)
            ok = match_find_build(store, repository, commits.items[i], builds, &build, query->err);
        map_put(found, digest_pair((uint64_t)build, 0), 1);
    }
    map_release(&seen);
    return ok ||
           error_wrap(query->err, "nothing was deleted, as it is not known which states belong to commits");
}

static bool choose_builds(struct query *query, struct store *store, struct gc_options wanted,
                          struct ids *deleted, int64_t *kept)
{
    const struct builds builds = store_builds(store, BUILD_NOW, -1, query->arena);
    const struct labels labels = store_labels(store, query->arena);

    struct map seen = {0};
    struct map found = {0};
    const bool ok = wanted.drops_commits || find_by_content(query, store, &builds, &found);
    bool has_present = false;
    for (const struct build *build = builds.items; ok && build < VECTOR_END(&builds); build++) {
        const bool keeps_commit =
            !wanted.drops_commits &&
            (is_last_of_commit(&seen, build) || map_get(&found, digest_pair((uint64_t)build->id, 0)));
        const bool keeps_label = is_labelled(&labels, build->id) && !wanted.drops_labels;
        if (has_present && !keeps_commit && !keeps_label && build->ended_us < wanted.before_us)
            VECTOR_PUSH(deleted, (uint32_t)build->id);
        else
            *kept += build_is_listed(build);
        has_present |= build->units > 0;
    }
    map_release(&seen);
    map_release(&found);
    arena_adopt(query->arena, deleted->items);
    return ok;
}

bool query_gc(struct query *query)
{
    struct store *store = ingest_store(query->ingest);
    const struct gc_options wanted = {request_moment(query->request, OPTION_OLDER_THAN, INT64_MAX),
                                      query_option(query, OPTION_DROP_COMMITS) != NULL,
                                      query_option(query, OPTION_DROP_LABELS) != NULL,
                                      query_option(query, OPTION_DRY_RUN) != NULL};
    int64_t kept = 0;
    struct ids deleted = {0};
    if (!choose_builds(query, store, wanted, &deleted, &kept))
        return false;
    store_begin(store);
    struct pruned pruned = store_prune(store, &deleted);
    if (wanted.is_dry_run)
        store_roll_back(store);
    if (!store_end(store, query->err))
        return false;
    if (!wanted.is_dry_run) {
        pruned.bytes = max_i64(store_shrink(store), 0);
        if (!store_end(store, query->err) || !ingest_reload(query->ingest, query->err))
            return false;
    }
    reply_fact(query->reply, "builds_deleted", cell_integer((int64_t)deleted.count));
    reply_fact(query->reply, "compiles_deleted", cell_integer(pruned.compiles));
    reply_fact(query->reply, "builds_kept", cell_integer(kept));
    reply_fact(query->reply, "freed_bytes", cell_integer(pruned.bytes));
    reply_fact_json(query->reply, "dry_run", cJSON_CreateBool(wanted.is_dry_run));
    reply_say(query->reply, BLOCK_TEXT,
              wanted.is_dry_run ? "Would delete %s and %s, free at least %s, and keep %s."
                                : "Deleted %s and %s, freed %s, and kept %s.",
              format_plural((int64_t)deleted.count, "build").text,
              format_plural(pruned.compiles, "compile").text, format_bytes(pruned.bytes).text,
              format_plural(kept, "build").text);
    return true;
}
