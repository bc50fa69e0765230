/* The user's own build command, which `run` runs. `words` ends with NULL. */
#pragma once

#include "buildtally/error.h"

/* Runs it on this terminal. A Ctrl-C ends the command but not this program. `exit_status` is what a shell
 * would give. Fails only if the command cannot be started, and sets `exit_status` then too. */
bool build_command_run(const char *const *words, const char *const *variables, bool stdout_to_stderr,
                       int *exit_status, struct error *err);
