/* Stores the runs in ninja's logs and the graphs of its manifests, so that they outlast those files. */
#pragma once

#include "formats/ninja/ninja_log.h"
#include "store/steps.h"

/* One build tree, as it was last read. */
struct followed_tree {
    const char *path;
    struct ninja_graph graph; /* Without inputs. It names and classifies the steps of later runs. */
    int64_t graph_id, log_signature;
    bool is_log_read;
    struct ninja_log_position log_position;
    struct error graph_problem, log_problem;
};

/* Zero it, then set `names.store`. */
struct ninja_history {
    struct step_names names;
    struct strings paths; /* Of the trees below the directory itself. */
    VECTOR(struct followed_tree) trees;
};

/* Follows from now on the build tree of the log at `path`, which is relative to `directory`. */
void ninja_history_add_log(struct ninja_history *history, const char *directory, const char *path);
/* Stores what is new in the directory and in those trees. It reads only files that have changed. The caller
 * opens and commits the transaction, in which the builds must be up to date. */
void ninja_history_update(struct ninja_history *history, const char *directory);
void ninja_history_release(struct ninja_history *history);
