/* Reading a git repository through git itself, with commands that take no lock and use no network.
 * `checkout` is any directory in the work tree, and paths are relative to it. Results belong to `arena`. */
#pragma once

#include "buildtally/error.h"
#include "buildtally/text.h"

struct git_commit {
    const char *id, *subject;
    /* From the reflog: when and how HEAD came to be here, such as "commit (amend): Fix". */
    int64_t moved_us;
    const char *action;
};

struct git_moves {
    struct git_commit *items;
    size_t count, capacity;
};

/* Where HEAD is and has been, newest first; at least where it is. `branch` is NULL when it is detached. */
bool git_read_moves(const char *checkout, struct git_moves *moves, const char **branch, struct arena *arena,
                    struct error *err);
/* The ids of the commit that `revision` names and of its ancestors, up to `count`, nearest first. */
bool git_list_commits(const char *checkout, const char *revision, int count, struct strings *ids,
                      struct arena *arena, struct error *err);
/* Sorts commit ids by their dates, newest first and stably, and drops those that the repository lacks. */
bool git_sort_commits(const char *checkout, struct strings *ids, struct arena *arena, struct error *err);

/* A line "ID PARENT..." for each commit on the ways from those sorted ids back to the last of them, by first
 * parents. */
bool git_list_parents(const char *checkout, const struct strings *ids, struct strings *lines,
                      struct arena *arena, struct error *err);

struct git_file {
    const char *path, *object;
    const char *repository;   /* The folder of the submodule that holds it, or "". */
    bool is_unread_submodule; /* It is not checked out, or lacks the commit, so its files are not known. */
};

struct git_files {
    struct git_file *items;
    size_t count, capacity;
};

/* With the files of its submodules, at the commits that it records for them. */
bool git_list_files(const char *checkout, const char *commit, struct git_files *files, struct arena *arena,
                    struct error *err);
/* Sets hashes[i] to the source_hash() of the i-th file, or to 0 for one that the repository lacks. */
bool git_hash_files(const char *checkout, const struct git_files *files, int64_t *hashes, struct error *err);
/* Keeps only those of `paths` that git ignores. */
bool git_keep_ignored(const char *checkout, struct strings *paths, struct arena *arena, struct error *err);
/* The path of each file that a commit since `since_us` changed, once for each. Merges, and the commit that
 * added a file, do not count. */
bool git_list_edits(const char *checkout, int64_t since_us, struct strings *paths, struct arena *arena,
                    struct error *err);
