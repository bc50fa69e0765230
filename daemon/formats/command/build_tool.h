/* Where a user's build command builds. */
#pragma once

#include "buildtally/text.h"

/* The directory that ninja, make, `cmake --build` or `meson compile` is told to build in, also behind
 * launchers and within `sh -c`. It is absolute or relative to where the command runs. NULL unless there is
 * exactly one. */
const char *build_tool_directory(struct strings words, struct arena *arena);
