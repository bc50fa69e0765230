/* What depends on what in build.ninja, the files that it includes, and its dyndep files. It is read directly,
 * because the ninja tools that print the graph cost a process and leave out the kinds of dependency. */
#pragma once

#include "formats/ninja/ninja_manifest.h"
#include "model/step.h"

/* One build statement. They are numbered from 1. */
struct ninja_edge {
    const char *rule;
    const char *output;   /* The first. */
    uint32_t first_input; /* Position in ninja_graph.inputs. */
    uint32_t input_count;
    uint32_t trigger_count; /* How many of the inputs rerun it when they change. The rest are order-only. */
    bool is_restat;         /* It has `restat` or `generator`, so the log dates it by its outputs. */
};

/* A zeroed one is empty. */
struct ninja_graph {
    struct arena arena;
    VECTOR(struct ninja_edge) edges; /* Position 0 is unused. */
    struct map edges_by_output;
    const char *builddir;     /* "" if there is none. */
    struct ninja_files files; /* All that it was read from. */

    struct arena input_arena;
    struct ids inputs;      /* The edge that makes each, or 0 for a source file. */
    struct ids input_paths; /* Parallel to `inputs`: indices into `paths`. */
    struct strings paths;
    struct ids defaults; /* Edges. With none, ninja builds everything. */
};

/* Fails with ERROR_MISSING where `directory` has no build.ninja. Release the graph even then. */
bool ninja_graph_read(struct ninja_graph *graph, const char *directory, struct error *err);
/* Whether reading it again would give the same, failure included. False for one that was never read. */
bool ninja_graph_is_current(const struct ninja_graph *graph);
/* The edge that makes `output`, as ninja's log spells it, or 0. */
uint32_t ninja_graph_find(const struct ninja_graph *graph, const char *output);
/* What sort of command makes `output`. `rule` may be NULL. */
enum step_kind ninja_step_kind(const char *output, const char *rule);
/* Frees most of the graph, by leaving its edges without inputs. */
void ninja_graph_drop_inputs(struct ninja_graph *graph);
void ninja_graph_release(struct ninja_graph *graph);
