#include "ingest/match.h"

#include "base/roots.h"
#include "buildtally/file.h"
#include "formats/source.h"
#include "model/language.h"
#include "store/versions.h"

enum { SHORTEST_ID = 4 };

struct matched_version {
    const char *key;
    int64_t hash;
    uint32_t file; /* Its position in the commit's files, from 1; 0 when the commit lacks it. */
    bool differs;
};

static void take_version(void *context, uint32_t id, int64_t hash, const char *key)
{
    struct match *match = context;
    VECTOR_EXTEND(&match->versions, (size_t)id + 1);
    match->versions.items[id] = (struct matched_version){
        arena_string(&match->arena, key), hash, map_get(&match->files_by_path, digest_text(key)), false};
}

static int64_t object_key(const struct git_file *file)
{
    return (int64_t)digest_text(file->object).low;
}

/* Sets the hashes that the database has kept, and returns the positions of the files that must be read. */
static struct ids recall_hashes(struct match *match, int64_t *hashes)
{
    struct ids unread = {0};
    for (size_t id = 0; id < match->versions.count; id++) {
        const struct matched_version *version = &match->versions.items[id];
        if (!version->file || version->hash == HASH_PRESENT || hashes[version->file])
            continue;
        hashes[version->file] =
            store_object_hash(match->store, object_key(&match->files.items[version->file - 1]));
        if (!hashes[version->file]) {
            hashes[version->file] = HASH_PRESENT; /* So that it is asked for once. */
            VECTOR_PUSH(&unread, version->file);
        }
    }
    ids_sort(&unread); /* A submodule's files lie together, and one git process reads them. */
    return unread;
}

/* The hash of each of the commit's files that some version has to be compared with. */
static bool hash_files(struct match *match, struct repository repository, int64_t *hashes, bool keeps_hashes,
                       struct error *err)
{
    struct ids positions = recall_hashes(match, hashes);
    struct git_files files = {0};
    for (size_t i = 0; i < positions.count; i++)
        VECTOR_PUSH(&files, match->files.items[positions.items[i] - 1]);
    int64_t *read = arena_alloc(&match->arena, files.count, sizeof *read);
    const bool ok = git_hash_files(repository, &files, read, err);
    for (size_t i = 0; ok && i < files.count; i++) {
        hashes[positions.items[i]] = read[i];
        if (keeps_hashes && read[i])
            store_put_object_hash(match->store, object_key(&files.items[i]), read[i]);
    }
    free(files.items);
    free(positions.items);
    return ok;
}

static bool is_in_unread_submodule(struct match *match, const char *key)
{
    for (const char *slash = key; (slash = strchr(slash + 1, '/'));) {
        const uint32_t folder = map_get(&match->files_by_path, digest_of(key, (size_t)(slash - key), 0));
        if (folder && match->files.items[folder - 1].is_unread_submodule)
            return true;
    }
    return false;
}

/* A header that the commit lacks is a local one, or else a file that includes it differs too. A source that
 * it lacks was not committed, unless it is generated, which git's ignoring it shows. Nothing vouches for
 * the files of a submodule that cannot be read. */
static bool judge_absent_files(struct match *match, struct repository repository, struct error *err)
{
    struct strings absent = {0};
    struct map ignored = {0};
    for (struct matched_version *version = match->versions.items; version < VECTOR_END(&match->versions);
         version++) {
        if (version->key && !version->file && version->hash != HASH_PRESENT &&
            (language_is_source(version->key) || source_is_configure_input(version->key) ||
             is_in_unread_submodule(match, version->key))) {
            version->differs = true;
            VECTOR_PUSH(&absent, version->key);
        }
    }
    const bool ok = git_keep_ignored(repository, &absent, &match->arena, err);
    for (size_t i = 0; i < absent.count; i++)
        map_put(&ignored, digest_text(absent.items[i]), 1);
    for (struct matched_version *version = match->versions.items; version < VECTOR_END(&match->versions);
         version++)
        if (version->differs && map_get(&ignored, digest_text(version->key)))
            version->differs = false;
    free(absent.items);
    map_release(&ignored);
    return ok;
}

bool match_open(struct match *match, struct store *store, struct repository repository, const char *commit,
                bool keeps_hashes, struct error *err)
{
    *match = (struct match){.store = store};
    if (!git_list_files(repository, commit, &match->files, &match->arena, err))
        return false;
    for (uint32_t i = 0; i < match->files.count; i++)
        map_put(&match->files_by_path, digest_text(match->files.items[i].path), i + 1);
    VECTOR_EXTEND(&match->versions, 1);
    store_visit_source_versions(store, take_version, match);
    int64_t *hashes = arena_alloc(&match->arena, match->files.count + 1, sizeof *hashes);
    if (!hash_files(match, repository, hashes, keeps_hashes, err) ||
        !judge_absent_files(match, repository, err))
        return false;
    for (struct matched_version *version = match->versions.items; version < VECTOR_END(&match->versions);
         version++)
        if (version->file && version->hash != HASH_PRESENT)
            version->differs = version->hash == HASH_UNKNOWN || version->hash != hashes[version->file];
    return true;
}

static struct digest folder_digest(const char *path)
{
    return digest_of(path, (size_t)(path_base(path) - path), 0);
}

/* Marks the commit's files that the set has, and the folders of its sources. */
static bool agrees(struct match *match, int64_t set, bool *is_known, struct map *folders)
{
    store_set(match->store, set, &match->set);
    for (size_t i = 0; i < match->set.count; i++)
        if (match->set.items[i] < match->versions.count && match->versions.items[match->set.items[i]].differs)
            return false;
    for (size_t i = 0; i < match->set.count; i++) {
        const struct matched_version *version =
            &match->versions.items[match->set.items[i] < match->versions.count ? match->set.items[i] : 0];
        is_known[version->file] = true;
        if (version->file && language_is_source(version->key))
            map_put(folders, folder_digest(version->key), 1);
    }
    return true;
}

bool match_fits(struct match *match, const struct build *build)
{
    bool *is_known = memory_zeroed(match->files.count + 1, sizeof *is_known);
    struct map folders = {0};
    bool fits = build->stage == BUILD_IDENTIFIED && !build->outdated &&
                agrees(match, build->setup, is_known, &folders) &&
                agrees(match, build->content, is_known, &folders) && folders.count > 0;
    /* A source that came later, beside others that are built, would be found by a glob. */
    for (size_t i = 0; fits && i < match->files.count; i++) {
        const char *path = match->files.items[i].path;
        fits = is_known[i + 1] || !language_is_source(path) || !map_get(&folders, folder_digest(path));
    }
    free(is_known);
    map_release(&folders);
    return fits;
}

void match_close(struct match *match)
{
    arena_release(&match->arena);
    map_release(&match->files_by_path);
    free(match->versions.items);
    free(match->set.items);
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
    const bool ok = match_open(&match, store, repository, commit, false, err);
    *chosen = 0;
    for (const struct build *build = builds->items; ok && !is_whole && build < VECTOR_END(builds); build++)
        if ((!build->is_dirty && text_same(build->commit, commit)) || match_fits(&match, build))
            *chosen = better(*chosen, build, &is_whole);
    match_close(&match);
    return ok;
}
