/* Starting a compiler that can write only in one directory. */
#pragma once

#include "buildtally/error.h"
#include "buildtally/spawn.h"
#include "buildtally/text.h"

/* Describes what the kernel cannot enforce of the sandbox; NULL if it enforces everything. */
const char *sandbox_gap(void);

/* Like spawn(), but with Landlock keeping the child and its children from changing any file outside
 * `writable`, except /dev/null. Where the kernel has no Landlock, the child runs unconfined. */
bool sandbox_spawn(const struct child_spec *spec, const char *writable, pid_t *pid, struct error *err);

/* Our environment with `changes` applied (NAME=VALUE sets, and NAME unsets), and without the variables that
 * make a compiler write elsewhere or load other code. If the last change sets OVERLAY_LIST, the overlay's
 * library is loaded. */
char **sandbox_environment(const struct strings *changes, const char *writable, struct arena *arena);
