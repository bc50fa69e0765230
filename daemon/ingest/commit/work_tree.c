#include "ingest/commit/work_tree.h"

#include "base/index.h"
#include "buildtally/file.h"
#include "formats/source.h"

static const struct git_index_entry *find_entry(struct work_tree *tree, const char *path)
{
    struct error ignored; /* Files are then compared as they are. */
    if (!tree->is_read && git_read_index(tree->repository, &tree->index, &tree->arena, &ignored))
        for (size_t i = 0; i < tree->index.count; i++)
            index_put(&tree->entries_by_path, digest_text(tree->index.items[i].path), i);
    tree->is_read = true;
    const uint32_t position = index_get(&tree->entries_by_path, digest_text(path));
    return position == NO_INDEX ? NULL : &tree->index.items[position];
}

bool work_tree_leaves_out(struct work_tree *tree, const char *path)
{
    if (file_exists(path_join(&tree->arena, tree->repository.checkout, path)))
        return false;
    const struct git_index_entry *entry = find_entry(tree, path);
    return entry && entry->is_sparse;
}

static bool is_as_indexed(const char *path, const struct git_index_entry *entry)
{
    struct stat status;
    return file_signature(path, &status) && (uint32_t)status.st_size == entry->size &&
           (uint32_t)status.st_mtim.tv_sec == entry->modified_s &&
           (uint32_t)status.st_mtim.tv_nsec == entry->modified_ns;
}

int64_t work_tree_hash(struct work_tree *tree, const struct git_file *file)
{
    const struct git_index_entry *entry = find_entry(tree, file->path);
    if (!entry || !text_same(entry->object, file->object))
        return 0;
    const char *path = path_join(&tree->arena, tree->repository.checkout, file->path);
    struct buffer content = {0};
    struct error ignored;
    /* The status is taken last, so that an edit during the reading shows too. */
    const int64_t hash =
        file_read(path, 0, &content, &ignored) && is_as_indexed(path, entry) ? source_hash(&content) : 0;
    free(content.items);
    return hash;
}

void work_tree_release(struct work_tree *tree)
{
    map_release(&tree->entries_by_path);
    arena_release(&tree->arena);
}
