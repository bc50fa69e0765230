/* `run`. */
#pragma once

#include "buildtally/request.h"

/* The build directory that -C or the user's command names, or NULL. */
const char *run_named_directory(const struct request *request, struct arena *arena);
