/* A run's steps and a graph's nodes as they are stored: with numbers for names, and packed into bits. */
#pragma once

#include "model/step.h"

struct packed_step {
    uint32_t output;
    enum step_kind kind;
    int64_t start_us, end_us; /* Whole milliseconds, as ninja logs them. */
};

/* By start. */
struct packed_steps {
    struct packed_step *items;
    size_t count, capacity;
};

/* As struct step_node. Its inputs follow those of the node before it. */
struct packed_node {
    uint32_t output, rule;
    enum step_kind kind;
    uint32_t input_count, trigger_count;
};

struct packed_graph {
    VECTOR(struct packed_node) nodes;
    struct ids inputs; /* Nodes, or NO_INDEX for a source. */
};

/* Each replaces what its last argument held. Unpacking returns false for damaged bytes. */
void pack_steps(const struct packed_steps *steps, struct buffer *out);
bool unpack_steps(struct slice bytes, struct packed_steps *steps);
void pack_graph(const struct packed_graph *graph, struct buffer *out);
bool unpack_graph(struct slice bytes, struct packed_graph *graph);
void packed_graph_release(struct packed_graph *graph);
