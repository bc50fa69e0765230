/* Programs that only start another: compiler caches, `env`, `cmake -E` and the like. */
#pragma once

#include "buildtally/text.h"

/* One program's run. Its lists belong to an arena. */
struct invocation {
    const char *directory;
    struct strings environment; /* Changes, in order: NAME=VALUE sets a variable, and NAME unsets it. */
    struct strings words;
    const char *cache;   /* "ccache", "sccache" or the like, else NULL. */
    const char *problem; /* Why running `words` might not do what the build did, else NULL. */
};

/* Removes variable assignments and launchers from the front of the words, and applies what they do. */
void launchers_unwrap(struct invocation *invocation, struct arena *arena);
/* "ccache" or "sccache" where a launcher's command line runs one, else NULL. */
const char *launchers_find_cache(const char *line);

/* Keeps the first problem. It completes "the command ...". */
void invocation_complain(struct invocation *invocation, const char *problem);
void invocation_change_directory(struct invocation *invocation, const char *path, struct arena *arena);
/* Leaves earlier copies of the invocation as they were. */
void invocation_change_variable(struct invocation *invocation, const char *change, struct arena *arena);

/* Without its directory and `.exe`. */
const char *program_name(const char *path, struct arena *arena);
