/* `fix` for a project that CMake does not build: edits of sources, and instructions for the rest. */
#pragma once

#include "buildtally/request.h"
#include "fix/findings.h"
#include "fix/patch.h"
#include "fix/runner.h"

/* Proves each edit as `try` does, on the user's own build, and starts none after `deadline_us` unless that
 * is 0. Sets the patch's root. */
bool fix_sources_only(const struct request *request, struct runner *runner, struct patch *patch,
                      struct findings *findings, struct error *err);
