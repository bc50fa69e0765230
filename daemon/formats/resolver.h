/* One name for one file, however a compiler or build tool spelled it. */
#pragma once

#include "base/map.h"

/* What relative spellings start from. */
struct place {
    const char *directory;
    bool is_windows; /* Backslashes separate, and case does not matter. */
};

/* Remembers the directories that it has resolved. A zeroed one is empty. */
struct resolver {
    struct arena arena;
    struct strings paths;
    struct map directories; /* These three give indices into `paths`. */
    struct map by_lower_case;
    struct map by_tidied_text;
};

bool path_is_windows(const char *spelling);
/* Absolute, with symbolic links resolved as far as the file exists. The result belongs to `arena` or the
 * resolver. */
const char *resolver_path(struct resolver *resolver, struct place place, const char *spelling,
                          struct arena *arena);
void resolver_release(struct resolver *resolver);
