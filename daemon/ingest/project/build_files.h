/* The build system's own files in one build directory, read again when they change. */
#pragma once

#include "ingest/project/compile_commands.h"
#include "ingest/project/git.h"
#include "ingest/project/link_list.h"
#include "ingest/project/ninja_needs.h"
#include "ingest/project/tree_files.h"
#include "store/layout.h"

/* Zero it, then set `layout`. */
struct build_files {
    struct layout layout;
    struct arena arena;             /* The layout's texts. */
    struct environment environment; /* For git and ninja. It belongs to the caller. */
    const char *ninja;              /* The one that the environment leads to; NULL for none. */

    struct compile_commands commands;
    int64_t commands_signature;
    bool has_new_commands;    /* They have been read, and build_files_refresh_commands() has yet to say so. */
    struct ninja_needs needs; /* Read when first wanted, as is the next. */
    struct link_list link_list;
    struct tree_files top;
    VECTOR(struct tree_files)
    inner;                  /* Trees below the directory, such as an external project's or a package's. */
    int64_t log_written_us; /* Of the newest log. */
    bool has_new_objects;
    bool is_reconfigured, has_new_log; /* Set here, and cleared by whoever has acted on them. */
};

/* Takes note of a file in the directory, which may show that its folder is a build tree. */
void build_files_note_file(struct build_files *files, const char *path);
/* Follows the trees that `old` has found. */
void build_files_take_trees(struct build_files *files, const struct build_files *old);
/* The innermost tree that holds the path. */
const struct tree_files *build_files_tree_of(const struct build_files *files, const char *path);

/* The slow part of the next, for a caller that holds no pointer into the commands. It leaves the layout. */
void build_files_read_commands(struct build_files *files);
/* Returns true if it read them again, which invalidates every pointer into the old ones. */
bool build_files_refresh_commands(struct build_files *files);
/* Returns true if .ninja_deps has changed. */
bool build_files_refresh_deps(struct build_files *files);
/* Not while ninja is working: a step's share of wall time is known only once all that ran beside it ended. */
void build_files_refresh_log(struct build_files *files);

/* Returns true if the files must be read again: that failed before, and there is now another ninja. */
bool build_files_set_environment(struct build_files *files, struct environment environment);
/* Sets one of the layout's texts to a copy of `text`. */
void build_files_set_text(struct build_files *files, const char **field, const char *text);
/* Keeps it for `status`, unless the file is only missing. */
void build_files_note_problem(struct build_files *files, const struct error *err);

bool build_files_has_repository(const struct build_files *files);
struct repository build_files_repository(const struct build_files *files);
void build_files_release(struct build_files *files);
