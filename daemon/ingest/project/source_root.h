/* Choosing the source root. */
#pragma once

#include "base/roots.h"

struct root_clues {
    const char *chosen;       /* --source-root, else NULL. */
    const char *cmake_source; /* Else NULL. */
    struct strings sources;   /* Absolute, as the compiler saw them; needed only without `cmake_source`. */
    struct strings headers;   /* Likewise, those that the units have read. */
};

/* Sets `source` and `checkout` from the other two roots and the clues. With no clue, `source` stays. */
void source_root_choose(struct roots *roots, const struct root_clues *clues, struct arena *arena);
/* The directory at or above `directory` that holds `.git`, or NULL. */
const char *source_root_repository(const char *directory, struct arena *arena);
/* When HEAD last moved in that repository; 0 where its reflog is not in the usual place. */
int64_t source_root_reflog_written_us(const char *checkout);
