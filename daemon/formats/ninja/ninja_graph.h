/* What depends on what in build.ninja and the files that it includes. It is read directly, because the
 * ninja tools that print the graph cost a process and leave out the kinds of dependency. */
#pragma once

#include "base/map.h"
#include "buildtally/error.h"

/* One build statement. They are numbered from 1. */
struct ninja_edge {
    const char *rule;
    const char *output;   /* The first. */
    uint32_t first_input; /* Position in ninja_graph.inputs. */
    uint32_t input_count;
    uint32_t trigger_count; /* How many of the inputs rerun it when they change. The rest are order-only. */
};

/* A zeroed one is empty. */
struct ninja_graph {
    struct arena arena;
    VECTOR(struct ninja_edge) edges; /* Position 0 is unused. */
    struct ids inputs;               /* The edge that makes each, or 0 for a source file. */
    struct ids input_paths;          /* Parallel to `inputs`: indices into `paths`. */
    struct strings paths;
    struct ids defaults; /* Edges. With none, ninja builds everything. */
    struct map edges_by_output;
};

/* Fails with ERROR_MISSING where `directory` has no build.ninja. Release the graph even then. */
bool ninja_graph_read(struct ninja_graph *graph, const char *directory, struct error *err);
/* The edge that makes `output`, as ninja's log spells it, or 0. */
uint32_t ninja_graph_find(const struct ninja_graph *graph, const char *output);
void ninja_graph_release(struct ninja_graph *graph);
