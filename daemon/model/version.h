/* One version of a file: its path and a hash of its content. */
#pragma once

#include "buildtally/text.h"

enum { HASH_UNKNOWN = 0 };

struct version {
    uint32_t file; /* A SPAN_HEADER name. */
    int64_t hash;
    int64_t lines;
    const char *includes; /* As formats/source.h writes them. */
};

/* A file was written at this time, with new content or not. */
struct file_write {
    int64_t written_us;
    uint32_t file; /* A SPAN_HEADER name. */
};

struct file_writes {
    struct file_write *items;
    size_t count, capacity;
};

/* The file that each version is of, by the version's id. */
struct version_files {
    struct ids by_version;
};

/* 0 for a version that is not known. */
static inline uint32_t version_file(const struct version_files *files, uint32_t version)
{
    return version < files->by_version.count ? files->by_version.items[version] : 0;
}
