/* What git's commands print. Results point into the text, or belong to `arena`. */
#pragma once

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

struct git_file {
    const char *path, *object;
    const char *repository;   /* The folder of the submodule that holds it, or "". */
    bool is_unread_submodule; /* It is not checked out, or lacks the commit, so its files are not known. */
};

struct git_files {
    struct git_file *items;
    size_t count, capacity;
};

/* Text that is cut into fields by NULs, and has one more at `end`. */
struct git_fields {
    char *at, *end;
};

/* "" after the last. */
char *git_next_field(struct git_fields *fields);

#define GIT_MOVE_FORMAT "--format=%H%x00%s%x00%D%x00%gd%x00%gs"
/* Appends what `git log -z --date=unix` printed in that format, and sets `branch` from the first of them. */
void git_parse_moves(struct git_fields *fields, struct git_moves *moves, const char **branch,
                     struct arena *arena);
/* Appends what `git ls-tree -r -z` printed in `folder`, with the submodules apart. */
void git_parse_tree(struct git_fields *fields, const char *folder, struct git_files *files,
                    struct git_files *submodules, struct arena *arena);

/* Hashes what `git cat-file --batch` prints: "OBJECT TYPE SIZE", the content and a newline, or "OBJECT
 * missing". Zero it, then set the first two fields. */
struct git_hashing {
    int64_t *hashes;
    size_t count;
    size_t done;
    struct buffer heading, content;
    size_t wanted; /* Bytes of content and newline still to come; 0 while a heading is read. */
};

/* A process_sink. */
void git_hashing_add(void *context, struct slice piece);
void git_hashing_release(struct git_hashing *hashing);

/* What the index knows of a file in the work tree. */
struct git_index_entry {
    const char *path, *object;
    bool is_sparse; /* A sparse checkout leaves it out. */
    /* Of the file when it last had the content of `object`, after any filter. Both are cut to 32 bits. */
    uint32_t modified_s, size;
    uint32_t modified_ns;
};

struct git_index {
    struct git_index_entry *items;
    size_t count, capacity;
};

/* Appends what `git ls-files -z -t --stage --debug` printed, without the files in conflict. */
void git_parse_index(struct git_fields *fields, struct git_index *index);
