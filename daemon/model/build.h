/* A build: the compiles of one run of the build tool, and the state that it left. Numbers in these enums are
 * stored. */
#pragma once

#include "model/compile.h"

/* In place of a build's number: the newest, even if it is still open. */
enum { BUILD_NOW = INT32_MAX - 1 };

enum build_stage {
    BUILD_OPEN, /* Only the newest build can be open. */
    BUILD_ENDED,
    BUILD_RECORDED, /* Its content is stored, but its commit has not been looked for yet. */
    BUILD_IDENTIFIED,
};

enum build_origin {
    ORIGIN_SCAN,    /* Found afterwards. */
    ORIGIN_WATCHED, /* Seen while it ran. */
};

struct build {
    int64_t id;
    enum build_stage stage;
    enum build_origin origin;
    int64_t began_us, ended_us;
    const char *machine;
    int64_t compiles, compiled_us;
    /* Sums over the state that it left. */
    int64_t units, gaps, total_us, frontend_us, backend_us, link_us, outdated;
    int64_t content, setup;
    const char *commit, *subject, *branch; /* NULL where not known. */
    bool is_dirty;                         /* The sources differ from the commit. */
};

struct builds {
    struct build *items;
    size_t count, capacity;
};

struct label {
    const char *name;
    int64_t build;
};

struct labels {
    struct label *items;
    size_t count, capacity;
};

/* Adds to the sums of its state. A zeroed compile adds nothing. */
static inline void build_count_in_state(struct build *build, const struct compile *compile)
{
    if (compile->kind == COMPILE_LINK) {
        build->link_us += compile->total_us;
    } else if (compile->id) {
        build->units++;
        build->total_us += compile->total_us;
        build->frontend_us += compile->frontend_us;
        build->backend_us += compile->backend_us;
    }
}

/* Emptying a build directory opens a build, which is not listed until something is compiled. */
static inline bool build_is_listed(const struct build *build)
{
    return build->compiles > 0 || build->units > 0;
}
