/* How often each file was edited, by git's history. */
#pragma once

#include "base/map.h"
#include "buildtally/error.h"

/* Maps each path below `checkout` to the number of commits that changed it since `since_us`. Merges, and
 * the commit that added a file, do not count. Fails with ERROR_MISSING outside a repository. */
bool edits_count(const char *checkout, int64_t since_us, struct map *edits_by_path, struct error *err);
