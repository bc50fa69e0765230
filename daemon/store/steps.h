/* The runs of ninja with their steps, and the graphs of the build trees that it ran in. */
#pragma once

#include "model/step_pack.h"
#include "store/store.h"

/* Numbers outputs and rules for a writer. Zero it, then set `store`. */
struct step_names {
    struct store *store;
    struct map ids;
    bool is_loaded;
};

uint32_t step_names_intern(struct step_names *names, const char *name);
void step_names_release(struct step_names *names);
/* By number. They belong to `arena`. */
struct strings store_step_names(struct store *store, struct arena *arena);
/* One of those. A number that names nothing is reported as damage, and gives "". */
const char *store_step_name(struct store *store, const struct strings *names, uint32_t id);

/* The id of an equal graph, if there is one. */
int64_t store_intern_graph(struct store *store, const struct packed_graph *graph);
/* Empty for the id 0. */
void store_graph(struct store *store, int64_t id, struct packed_graph *graph);

struct stored_run {
    int64_t id;
    const char *tree; /* Relative to the build directory; "" for that itself. */
    int64_t build;    /* The one that it is part of; for a run that made none, the next. */
    int64_t began_us, length_us;
    size_t step_count;
};

/* Oldest first. */
struct stored_runs {
    struct stored_run *items;
    size_t count, capacity;
};

/* Replaces the run of that id, unless that is 0. */
void store_put_run(struct store *store, const struct stored_run *run, const struct packed_steps *steps);
/* Of all trees, up to a build. These and the next belong to `arena`. */
struct stored_runs store_runs(struct store *store, int64_t build, struct arena *arena);
/* From the last one that began by `time_us` on. */
struct stored_runs store_runs_of_tree(struct store *store, const char *tree, int64_t time_us,
                                      struct arena *arena);
void store_run_steps(struct store *store, int64_t run, struct packed_steps *steps);
/* The first from `least` on that ended no earlier than `time_us`, or 0. */
int64_t store_first_build_ending_after(struct store *store, int64_t least, int64_t time_us);

/* What ninja's files in one build tree gave, from one build on. */
struct ninja_tree {
    const char *path;
    int64_t build, graph;
    const char *graph_problem, *log_problem; /* NULL for none. */
};

struct ninja_trees {
    struct ninja_tree *items;
    size_t count, capacity;
};

/* As of a build, by path. They belong to `arena`. */
struct ninja_trees store_ninja_trees(struct store *store, int64_t build, struct arena *arena);
/* NULL if none has that path. */
const struct ninja_tree *ninja_trees_find(const struct ninja_trees *trees, const char *path);
/* Stores nothing if that is how the tree stood already. */
void store_put_ninja_tree(struct store *store, const struct ninja_tree *tree);

/* Builds up to this one were recorded in format 1, which kept no steps. */
int64_t store_last_build_without_steps(struct store *store);
void store_set_last_build_without_steps(struct store *store, int64_t build);
/* Deletes what no remaining build or compile needs. */
void store_prune_steps(struct store *store);
