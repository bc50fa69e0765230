#include "ingest/commit/content.h"

#include "buildtally/file.h"
#include "formats/source.h"
#include "model/language.h"
#include "model/version.h"

struct commit_content commit_content_of(struct git_files files)
{
    struct commit_content content = {.files = files};
    content.hashes = arena_alloc(&content.arena, files.count, sizeof *content.hashes);
    for (size_t i = 0; i < files.count; i++)
        index_put(&content.files_by_path, digest_text(files.items[i].path), i);
    return content;
}

void commit_content_add_version(struct commit_content *content, uint32_t id, int64_t hash, const char *key)
{
    VECTOR_EXTEND(&content->versions, (size_t)id + 1);
    content->versions.items[id] =
        (struct compared_version){arena_string(&content->arena, key), hash,
                                  index_get(&content->files_by_path, digest_text(key)), false};
}

static bool is_in_unread_submodule(const struct commit_content *content, const char *key)
{
    for (const char *slash = key; (slash = strchr(slash + 1, '/'));) {
        const uint32_t folder = index_get(&content->files_by_path, digest_of(key, (size_t)(slash - key), 0));
        if (folder != NO_INDEX && content->files.items[folder].is_unread_submodule)
            return true;
    }
    return false;
}

/* A missing header proves nothing: it is a local one, or else a file that includes it differs too. A missing
 * source was not committed. The files of a submodule that cannot be read cannot be compared. */
bool commit_content_lacks(const struct commit_content *content, const struct compared_version *version)
{
    return version->key && version->file == NO_INDEX && version->hash != HASH_PRESENT &&
           (language_is_source(version->key) || source_is_configure_input(version->key) ||
            is_in_unread_submodule(content, version->key));
}

static bool differs(const struct commit_content *content, const struct compared_version *version)
{
    if (version->file == NO_INDEX)
        return !version->is_ignored && commit_content_lacks(content, version);
    return version->hash != HASH_PRESENT &&
           (version->hash == HASH_UNKNOWN || version->hash != content->hashes[version->file]);
}

static struct digest folder_digest(const char *path)
{
    return digest_of(path, (size_t)(path_base(path) - path), 0);
}

bool commit_content_fits(const struct commit_content *content, const struct ids *versions)
{
    bool *is_known = memory_zeroed(content->files.count + 1, sizeof *is_known);
    struct map source_folders = {0};
    bool fits = true;
    for (size_t i = 0; fits && i < versions->count; i++) {
        const uint32_t id = versions->items[i];
        if (id >= content->versions.count || !content->versions.items[id].key)
            continue;
        const struct compared_version *version = &content->versions.items[id];
        fits = !differs(content, version);
        if (version->file == NO_INDEX)
            continue;
        is_known[version->file] = true;
        if (language_is_source(version->key))
            map_put(&source_folders, folder_digest(version->key), 1);
    }
    fits = fits && source_folders.count > 0;
    /* A source that the build did not know, beside others that it built, might have been found by a glob. */
    for (size_t i = 0; fits && i < content->files.count; i++) {
        const char *path = content->files.items[i].path;
        fits = is_known[i] || !language_is_source(path) || !map_get(&source_folders, folder_digest(path));
    }
    free(is_known);
    map_release(&source_folders);
    return fits;
}

void commit_content_release(struct commit_content *content)
{
    map_release(&content->files_by_path);
    free(content->versions.items);
    arena_release(&content->arena);
}
