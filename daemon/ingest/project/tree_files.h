/* ninja's log and dependency records in one build tree. A watched directory may hold several trees. */
#pragma once

#include "formats/ninja/ninja_deps.h"
#include "formats/ninja/ninja_log.h"

/* Zero it, set `folder`, then locate its files. */
struct tree_files {
    const char *folder;         /* Relative to the watched directory; "" for that itself. */
    char *log_path, *deps_path; /* Relative to the watched directory, or absolute. `builddir` moves them. */
    struct ninja_deps deps;
    struct ninja_log log;
    struct ninja_log_position log_position;
    int64_t log_signature, log_written_us;
    int64_t listed_us; /* When its list of compile commands was written; 0 if it has none. */
};

/* `directory` is the watched one. */
void tree_files_locate(struct tree_files *tree, const char *directory);
/* These return whether the file has changed, and set `err` if it cannot be read. */
bool tree_files_refresh_deps(struct tree_files *tree, const char *directory, struct error *err);
bool tree_files_refresh_log(struct tree_files *tree, const char *directory, struct error *err);
/* `output` lies in the tree, and is relative to the watched directory. */
bool tree_files_find_deps(const struct tree_files *tree, const char *output, struct ninja_record *record);
/* NULL if the log has no such step. `began_us` is since 1970. */
const struct ninja_step *tree_files_find_step(const struct tree_files *tree, const char *output,
                                              int64_t *began_us);
void tree_files_release(struct tree_files *tree);
