/* What a merged database remembers of where its builds and compiles came from. */
#pragma once

#include "store/store.h"

/* Hashes that tell builds apart across databases. */
struct identities {
    int64_t *items;
    size_t count, capacity;
};

/* The identities of the builds that were merged into this one; empty for other builds. The array belongs to
 * `arena`. */
struct identities store_build_identities(struct store *store, int64_t build, struct arena *arena);
void store_put_build_identity(struct store *store, int64_t identity, int64_t build);

/* NULL if the compile ran on the same machine as its build. */
const char *store_compile_machine(struct store *store, int64_t compile, struct arena *arena);
void store_put_compile_machine(struct store *store, int64_t compile, const char *machine);
