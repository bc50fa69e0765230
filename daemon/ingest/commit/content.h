/* Compares the file versions that builds read with the files of one commit. No I/O. */
#pragma once

#include "base/index.h"
#include "formats/git_output.h"

/* The hash of a file of which a build knew only that it was there. No content hashes to an even number. */
enum { HASH_PRESENT = 2 };

struct compared_version {
    const char *key; /* NULL for a version that was not added, such as a system header's. */
    int64_t hash;
    uint32_t file;   /* Its index in the commit's files, or NO_INDEX. */
    bool is_ignored; /* By git. The caller sets it where commit_content_lacks() holds. */
};

struct commit_content {
    struct git_files files;
    int64_t *hashes; /* Of `files`. The caller sets those that a version refers to. */
    struct map files_by_path;
    VECTOR(struct compared_version) versions; /* By id. */
    struct arena arena;
};

/* Keeps pointers into `files`. */
struct commit_content commit_content_of(struct git_files files);
void commit_content_add_version(struct commit_content *content, uint32_t id, int64_t hash, const char *key);
/* Whether the commit lacks a file that it would have to hold, unless git ignores that file. */
bool commit_content_lacks(const struct commit_content *content, const struct compared_version *version);
/* Whether a build that read these versions could have been made from the commit. */
bool commit_content_fits(const struct commit_content *content, const struct ids *versions);
void commit_content_release(struct commit_content *content);
