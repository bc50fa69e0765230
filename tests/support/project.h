/* A small real project, for tests that need a compiler, ninja and git but no configure step. */
#pragma once

#include "support/user.h"

/* Writes a.cpp, b.cpp and h.h in `directory` and commits them on main. Its build/build.ninja compiles them
 * with `flags`. */
void project_create(const char *directory, const char *flags);
void project_set_flags(const char *directory, const char *flags);
/* Builds it under `buildtally run`. */
void project_build(const char *directory);
