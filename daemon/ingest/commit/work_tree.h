/* How a work tree differs from its commits without any edit: by a sparse checkout, or by filters. */
#pragma once

#include "base/map.h"
#include "ingest/project/git.h"

/* Zero it, then set `repository`. The index is read only once it is needed. */
struct work_tree {
    struct repository repository;
    bool is_read;
    struct git_index index;
    struct map entries_by_path;
    struct arena arena;
};

/* Whether the file is absent because of a sparse checkout. */
bool work_tree_leaves_out(struct work_tree *tree, const char *path);
/* The source_hash() of the file on disk, if the index vouches that it is a checkout of that object; else 0.
 */
int64_t work_tree_hash(struct work_tree *tree, const struct git_file *file);
void work_tree_release(struct work_tree *tree);
