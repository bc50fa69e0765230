/* The user's project and how its build is configured. All of it is only read. */
#pragma once

#include "fix/runner.h"

/* The files that one commit changed, relative to the root. */
struct commits {
    struct strings *items;
    size_t count, capacity;
};

struct project {
    const char *build;
    const char *root;          /* What a patch's paths start from: git's work tree, or else the sources. */
    const char *top;           /* The directory of the top CMakeLists.txt, relative to the root. */
    const char *git_directory; /* NULL where git does not track the sources. */
    const char *cache;         /* The text of CMakeCache.txt. */
    struct commits commits;    /* The latest. */
};

bool project_is_cmake(const char *build, struct arena *arena);
/* `build` is a CMake build directory. Everything belongs to the scratch arena. */
bool project_read(struct project *project, const char *build, struct runner *runner, struct error *err);
/* A script for `cmake -C` that configures a copy as the project is. */
const char *project_settings(const struct project *project, const char *root_copy, const char *build_copy,
                             struct arena *arena);
