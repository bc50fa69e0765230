/* The plugin that makes GCC write traces (docs/gcc.md), built on first use for the compiler at hand. */
#pragma once

#include "buildtally/error.h"
#include "buildtally/memory.h"

/* Returns the absolute path of a plugin that `compiler` is known to load, or NULL. `compiler` is a driver
 * such as gcc or g++, by name or by path; the drivers of one installation share a plugin.
 *
 * It takes a few milliseconds once the plugin is in the cache, and seconds before. Any number of processes
 * may call it at once. It fails with ERROR_USAGE for a compiler that is not GCC, and with ERROR_MISSING when
 * GCC's plugin headers are not installed. */
const char *gcc_plugin_get(const char *compiler, struct arena *arena, struct error *err);
