/* Which symbols a build makes visible outside a shared library. The proofs cannot tell, as they compile with
 * default visibility, so this reads the objects that the project's own flags make. */
#pragma once

#include "fix/tree.h"

struct symbol_keys {
    uint64_t *items; /* Sorted digests of a target's name and a symbol's. */
    size_t count, capacity;
};

struct exports {
    struct symbol_keys visible, hidden;
};

/* Both skip objects that are not ELF, as those of LTO may be. */
struct exports exports_read(const struct tree *tree, const struct objects *objects);
/* A symbol that was visible and is now hidden, or NULL. */
const char *exports_find_lost(const struct exports *before, const struct tree *tree,
                              const struct objects *objects);
void exports_release(struct exports *exports);
