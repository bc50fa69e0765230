/* Deletions of #include lines that a compile has shown to be wrong. The client records them in the user's
 * cache, and the daemon then no longer offers them. */
#pragma once

#include "buildtally/error.h"
#include "buildtally/text.h"

/* `places` are FILE:LINE, and all files are relative to `root`. The record holds while those files and
 * `witness`, the source that showed it, keep their contents. `witness` may be NULL. */
bool refuted_record(const char *root, const struct strings *places, const char *witness, struct error *err);
bool refuted_holds(const char *root, const struct strings *places);
/* Changes with each record under `root`. */
int64_t refuted_signature(const char *root);

/* False where no record was ever made under `root`, which is quick to tell. */
static inline bool refuted_any(const char *root)
{
    return refuted_signature(root) != 0;
}
