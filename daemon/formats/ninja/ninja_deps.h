/* .ninja_deps, versions 3 and 4, parsed directly because `ninja -t deps` can damage a running build. */
#pragma once

#include "base/map.h"
#include "buildtally/error.h"

struct ninja_node {
    uint32_t path_offset, path_length;
    uint32_t record_offset; /* Of its latest deps record; 0 when it is not an output. */
};

/* A zeroed one is empty. */
struct ninja_deps {
    struct buffer bytes; /* The whole records read so far. */
    VECTOR(struct ninja_node) nodes;
    struct map nodes_by_path;
    uint64_t inode;
    uint32_t version;
    uint32_t generation; /* Grows whenever the file is replaced or lost, which renumbers the nodes. */
};

struct ninja_record {
    int64_t mtime_ns;       /* The output's, when ninja wrote the record. */
    const uint32_t *inputs; /* Nodes, the source first. Valid until the next update. */
    size_t input_count;
};

/* Reads only what was appended since last time, or all of a replaced file. A missing file is empty.
 * Stops quietly at a record that is cut off or makes no sense. */
bool ninja_deps_update(struct ninja_deps *deps, const char *path, struct error *err);
/* `output` as ninja spells it. */
bool ninja_deps_find(const struct ninja_deps *deps, const char *output, struct ninja_record *record);
struct slice ninja_deps_path(const struct ninja_deps *deps, uint32_t node);
void ninja_deps_release(struct ninja_deps *deps);
