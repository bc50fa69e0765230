/* What the database remembers of its build directory. */
#pragma once

#include "base/roots.h"
#include "store/store.h"

struct layout {
    struct roots roots;
    const char *build_prefix; /* roots_build_prefix(), kept for the SQL views. */
    const char *chosen_root;  /* From --source-root, else NULL. */
    const char *inner_trees;  /* The folders that have compile commands of their own, a line each; or NULL. */

    /* These explain an answer that is empty or partial. */
    const char *compiler, *launcher; /* NULL where not known. */
    const char *problem;       /* Why a compile database or ninja's files could not be read, else NULL. */
    int64_t planned;           /* Units in the compile database. */
    int64_t planned_with_flag; /* Those of them that have -ftime-trace. */
    int64_t planned_with_bare_flag; /* Those with no `=PATH`, which ccache refuses. */
    int64_t untraced;               /* Units of the current state whose compile has no trace. */
    int64_t objects;                /* Whether any object file has been seen. */
};

/* The texts belong to `arena`. */
struct layout store_layout(struct store *store, struct arena *arena);
void store_put_layout(struct store *store, const struct layout *layout);
