/* Reading a git repository through git itself, with commands that take no lock, use no network and run
 * nothing that the repository's settings name. Results belong to `arena`. */
#pragma once

#include "buildtally/environment.h"
#include "buildtally/error.h"
#include "buildtally/text.h"
#include "formats/git_output.h"

struct repository {
    const char *checkout; /* Any directory in the work tree. Paths are relative to it. */
    struct environment environment;
};

/* The id of the commit that `revision` names. Fails with ERROR_MISSING where git works and knows none. */
bool git_resolve(struct repository repository, const char *revision, const char **id, struct arena *arena,
                 struct error *err);
/* The ids of the commits that branches and tags name, and of those since `since_us` that any ref or reflog
 * leads to. */
bool git_list_recent_commits(struct repository repository, int64_t since_us, struct strings *ids,
                             struct arena *arena, struct error *err);
/* Where HEAD is and has been, newest first; at least where it is. `branch` is NULL when it is detached. Fails
 * with ERROR_MISSING before the first commit. */
bool git_read_moves(struct repository repository, struct git_moves *moves, const char **branch,
                    struct arena *arena, struct error *err);
/* The ids of the commit that `revision` names and of its ancestors, up to `count`, nearest first. */
bool git_list_commits(struct repository repository, const char *revision, int count, struct strings *ids,
                      struct arena *arena, struct error *err);
/* Sorts commit ids by their dates, newest first and stably, and drops those that the repository lacks. */
bool git_sort_commits(struct repository repository, const struct strings *ids, struct strings *sorted,
                      struct arena *arena, struct error *err);

/* A line "ID PARENT..." for each commit on the ways from those sorted ids back to the last of them, by first
 * parents. */
bool git_list_parents(struct repository repository, const struct strings *ids, struct strings *lines,
                      struct arena *arena, struct error *err);

/* With the files of its submodules, at the commits that it records for them. */
bool git_list_files(struct repository repository, const char *commit, struct git_files *files,
                    struct arena *arena, struct error *err);
/* Sets hashes[i] to the source_hash() of the i-th file, or to 0 for one that the repository lacks. */
bool git_hash_files(struct repository repository, const struct git_files *files, int64_t *hashes,
                    struct error *err);
/* It reads no file of the work tree, so it runs no filter. */
bool git_read_index(struct repository repository, struct git_index *index, struct arena *arena,
                    struct error *err);
/* Keeps only those of `paths` that git ignores. */
bool git_keep_ignored(struct repository repository, struct strings *paths, struct arena *arena,
                      struct error *err);
/* The path of each file that a commit since `since_us` changed, once for each. Merges, and the commit that
 * added a file, do not count. */
bool git_list_edits(struct repository repository, int64_t since_us, struct strings *paths,
                    struct arena *arena, struct error *err);
