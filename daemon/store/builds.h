/* Builds and their labels. Numbers in these enums are stored. */
#pragma once

#include "store/store.h"
#include "tally/compile.h"

enum build_stage {
    BUILD_OPEN, /* Only the newest build can be. */
    BUILD_ENDED,
    BUILD_RECORDED, /* It has its content, and its commit has not been looked for yet. */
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
    /* Of the state that it left. */
    int64_t units, gaps, total_us, frontend_us, backend_us, link_us, outdated;
    int64_t content, setup;
    const char *commit, *subject, *branch; /* NULL where not known. */
    bool is_dirty;                         /* The state is not that of the commit's content. */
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

/* Stores a new build and sets its id, when that is 0; else updates it. */
void store_put_build(struct store *store, struct build *build);
/* Up to `limit` builds, or all when that is negative, from `newest` backwards. They belong to `arena`. */
struct builds store_builds(struct store *store, int64_t newest, int64_t limit, struct arena *arena);
/* The newest build up to `newest`; zeroed when there is none. */
struct build store_latest_build(struct store *store, int64_t newest, struct arena *arena);

void store_put_label(struct store *store, const char *name, int64_t build);
struct labels store_labels(struct store *store, struct arena *arena);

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

/* Emptying a build directory opens a build, which is not worth a mention until something is compiled. */
static inline bool build_is_listed(const struct build *build)
{
    return build->compiles > 0 || build->units > 0;
}
