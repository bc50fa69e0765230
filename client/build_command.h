/* The user's own build command, which `run` runs. `words` ends with NULL. */
#pragma once

#include "buildtally/error.h"
#include "buildtally/memory.h"

/* The directory that ninja, make, `cmake --build` or `meson compile` is told to build in, or NULL. */
const char *build_command_directory(const char *const *words, struct arena *arena);
/* Runs it on this terminal, and outlives a Ctrl-C that ends it. `exit_status` is what a shell would give,
 * also when the command cannot be started, which is the one failure. */
bool build_command_run(const char *const *words, bool stdout_to_stderr, int *exit_status, struct error *err);
