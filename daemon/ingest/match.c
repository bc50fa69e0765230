#include "ingest/match.h"

#include "ingest/commit/work_tree.h"
#include "store/versions.h"

enum { SHORTEST_ID = 4 };

static void add_version(void *content, uint32_t id, int64_t hash, const char *key)
{
    commit_content_add_version(content, id, hash, key);
}

static int64_t object_key(const struct git_file *file)
{
    return (int64_t)digest_text(file->object).low;
}

/* Sets the hashes that the database has kept, and returns the indices of the files that must be read. */
static struct ids recall_hashes(struct match *match)
{
    struct commit_content *content = &match->content;
    struct ids unread = {0};
    for (size_t id = 0; id < content->versions.count; id++) {
        const struct compared_version *version = &content->versions.items[id];
        if (!version->key || version->file == NO_INDEX || version->hash == HASH_PRESENT ||
            content->hashes[version->file])
            continue;
        int64_t *hash = &content->hashes[version->file];
        *hash = store_object_hash(match->store, object_key(&content->files.items[version->file]));
        if (!*hash) {
            *hash = HASH_PRESENT; /* So that it is asked for once. */
            VECTOR_PUSH(&unread, version->file);
        }
    }
    ids_sort(&unread); /* A submodule's files lie together, and one git process reads them. */
    return unread;
}

/* The hash of each of the commit's files that some version has to be compared with. */
static bool hash_files(struct match *match, struct repository repository, bool keeps_hashes,
                       struct error *err)
{
    struct ids unread = recall_hashes(match);
    struct git_files files = {0};
    for (size_t i = 0; i < unread.count; i++)
        VECTOR_PUSH(&files, match->content.files.items[unread.items[i]]);
    int64_t *read = arena_alloc(&match->arena, files.count, sizeof *read);
    const bool ok = git_hash_files(repository, &files, read, err);
    for (size_t i = 0; ok && i < files.count; i++) {
        match->content.hashes[unread.items[i]] = read[i];
        if (keeps_hashes && read[i])
            store_put_object_hash(match->store, object_key(&files.items[i]), read[i]);
    }
    free(files.items);
    free(unread.items);
    return ok;
}

/* The files that builds have read, but never with the bytes of their blobs. */
static struct ids list_unmatched_files(const struct commit_content *content)
{
    enum { UNREAD, UNMATCHED, MATCHED };
    uint8_t *states = memory_zeroed(content->files.count + 1, sizeof *states);
    for (const struct compared_version *version = content->versions.items;
         version < VECTOR_END(&content->versions); version++)
        if (version->key && version->file != NO_INDEX && version->hash != HASH_PRESENT &&
            states[version->file] != MATCHED)
            states[version->file] = version->hash == content->hashes[version->file] ? MATCHED : UNMATCHED;
    struct ids files = {0};
    for (uint32_t i = 0; i < content->files.count; i++)
        if (states[i] == UNMATCHED)
            VECTOR_PUSH(&files, i);
    free(states);
    return files;
}

/* A filter, such as `ident` or a smudge command, makes a file differ from its blob. What it gives is learnt
 * from the work tree and kept, since a filter must not be run. */
static void hash_filtered_files(struct match *match, struct repository repository, bool keeps_hashes)
{
    struct ids unmatched = list_unmatched_files(&match->content);
    struct work_tree tree = {.repository = repository};
    for (size_t i = 0; i < unmatched.count; i++) {
        const struct git_file *file = &match->content.files.items[unmatched.items[i]];
        const int64_t key =
            (int64_t)digest_of(file->path, strlen(file->path), (uint64_t)object_key(file)).low;
        int64_t hash = store_object_hash(match->store, key);
        if (!hash && keeps_hashes && (hash = work_tree_hash(&tree, file)))
            store_put_object_hash(match->store, key, hash);
        if (hash)
            match->content.hashes[unmatched.items[i]] = hash;
    }
    work_tree_release(&tree);
    free(unmatched.items);
}

/* A source that the commit lacks is taken for a generated one if git ignores it. */
static bool mark_ignored(struct match *match, struct repository repository, struct error *err)
{
    struct commit_content *content = &match->content;
    struct strings paths = {0};
    struct map ignored = {0};
    for (size_t id = 0; id < content->versions.count; id++)
        if (commit_content_lacks(content, &content->versions.items[id]))
            VECTOR_PUSH(&paths, content->versions.items[id].key);
    const bool ok = git_keep_ignored(repository, &paths, &match->arena, err);
    for (size_t i = 0; i < paths.count; i++)
        map_put(&ignored, digest_text(paths.items[i]), 1);
    for (size_t id = 0; id < content->versions.count; id++) {
        struct compared_version *version = &content->versions.items[id];
        version->is_ignored = ignored.count && version->key && map_get(&ignored, digest_text(version->key));
    }
    free(paths.items);
    map_release(&ignored);
    return ok;
}

bool match_open(struct match *match, struct store *store, struct repository repository, const char *commit,
                struct error *err)
{
    struct git_files files = {0};
    *match = (struct match){.store = store};
    if (!git_list_files(repository, commit, &files, &match->arena, err))
        return false;
    match->content = commit_content_of(files);
    return true;
}

bool match_update(struct match *match, struct repository repository, bool keeps_hashes, struct error *err)
{
    store_visit_source_versions(match->store, (uint32_t)match->content.versions.count, add_version,
                                &match->content);
    if (!hash_files(match, repository, keeps_hashes, err))
        return false;
    hash_filtered_files(match, repository, keeps_hashes);
    return mark_ignored(match, repository, err);
}

bool match_fits(struct match *match, const struct build *build)
{
    if (build->stage != BUILD_IDENTIFIED || build->outdated)
        return false;
    struct ids versions = {0};
    struct ids setup = {0};
    store_set(match->store, build->content, &versions);
    store_set(match->store, build->setup, &setup);
    for (size_t i = 0; i < setup.count; i++)
        VECTOR_PUSH(&versions, setup.items[i]);
    const bool fits = commit_content_fits(&match->content, &versions);
    free(versions.items);
    free(setup.items);
    return fits;
}

void match_close(struct match *match)
{
    commit_content_release(&match->content);
    arena_release(&match->arena);
    *match = (struct match){0};
}

/* A build that left units unbuilt or broken stands for its commit only when no other does. */
static int64_t better(int64_t chosen, const struct build *build, bool *is_whole)
{
    if (*is_whole || (chosen && build->gaps))
        return chosen;
    *is_whole = !build->gaps;
    return build->id;
}

int64_t match_find_recorded(const struct builds *builds, const char *revision)
{
    int64_t chosen = 0;
    bool is_whole = false;
    for (const struct build *build = builds->items; build < VECTOR_END(builds); build++)
        if (build->commit && !build->is_dirty &&
            ((strlen(revision) >= SHORTEST_ID && text_starts(build->commit, revision)) ||
             text_same(build->branch, revision)))
            chosen = better(chosen, build, &is_whole);
    return chosen;
}

bool match_find_build(struct store *store, struct repository repository, const char *commit,
                      const struct builds *builds, int64_t *chosen, struct error *err)
{
    struct match match;
    bool is_whole = false;
    const bool ok =
        match_open(&match, store, repository, commit, err) && match_update(&match, repository, false, err);
    *chosen = 0;
    for (const struct build *build = builds->items; ok && !is_whole && build < VECTOR_END(builds); build++)
        if ((!build->is_dirty && text_same(build->commit, commit)) || match_fits(&match, build))
            *chosen = better(*chosen, build, &is_whole);
    match_close(&match);
    return ok;
}
