/* Walks the statements of a directory's manifests and of the files that they include. */
#pragma once

#include "buildtally/error.h"
#include "formats/ninja/ninja_syntax.h"

struct ninja_open_file {
    const char *name;
    const char *rest;
    uint32_t scope;
};

/* A file that was read or looked for, and its file_signature() before that. */
struct ninja_file {
    const char *path;
    int64_t signature;
};

struct ninja_files {
    struct ninja_file *items;
    size_t count, capacity;
};

/* Zero it, then set `directory`, and `skips_subninjas` if only the top scope matters. */
struct ninja_manifest {
    const char *directory;
    bool skips_subninjas;

    struct ninja_expander expander; /* In the scope of the last statement. */
    struct strings names;           /* Of the manifests: one, or one for each configuration. */
    size_t names_opened;
    VECTOR(struct ninja_open_file) open_files; /* The innermost last. */
    struct map manifests_by_file;              /* The last one to read each file, counted from 1. */
    struct ninja_files files;
    size_t reread_bytes;
    struct error failure;
};

/* A `build`, `rule`, `default` or `pool` statement. */
struct ninja_statement {
    struct slice keyword;
    const char *rest;  /* Of its line. */
    const char *block; /* The line after it. */
};

/* Sets variables and opens files by itself. Returns false at the end, or with `failure` set. */
bool ninja_manifest_next(struct ninja_manifest *manifest, struct ninja_statement *statement);
/* The text of a file that a statement names, which lasts until the release. NULL on failure. */
const char *ninja_manifest_read_file(struct ninja_manifest *manifest, const char *name, struct error *err);
/* Where ninja keeps its log and deps, by the statements so far: `builddir`, or "". */
const char *ninja_manifest_builddir(const struct ninja_manifest *manifest);
void ninja_manifest_release(struct ninja_manifest *manifest);

/* The `builddir` of the manifest in `directory`; "" if it sets none or cannot be read. */
const char *ninja_find_builddir(const char *directory, struct arena *arena);
/* The path of the log or the deps, relative to the manifest's directory unless `builddir` is absolute. */
const char *ninja_record_path(const char *builddir, const char *name, struct arena *arena);
