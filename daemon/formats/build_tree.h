/* What CMake, Meson, ninja and autoconf call the files in a build directory. */
#pragma once

#include "base/map.h"
#include "buildtally/memory.h"

#define CMAKE_CACHE "CMakeCache.txt"
#define COMPILE_DB "compile_commands.json"
#define NINJA_MANIFEST "build.ninja"
#define NINJA_LOG ".ninja_log"
#define NINJA_DEPS ".ninja_deps"

/* Of what a compile makes: objects, precompiled headers and modules. The list ends with NULL. */
extern const char *const build_tree_object_extensions[];

/* The target whose folder holds the file, or NULL. */
const char *build_tree_target(const char *path, struct arena *arena);
/* The target that CMake's Makefiles keep in `folder`, whatever that is called; or NULL. */
const char *build_tree_target_in_makefiles(const char *folder, struct arena *arena);
bool build_tree_is_probe(const char *path);
bool build_tree_is_object(const char *path);
/* Equal for a trace and its object, which differ only in their last extension. */
struct digest build_tree_stem(const char *path);
/* The names of ninja's manifests in `directory`: build.ninja, or with Ninja Multi-Config one for each
 * configuration. Even the vector belongs to `arena`. */
struct strings build_tree_manifests(const char *directory, struct arena *arena);
/* Changes whenever a manifest or one of these files in `directory` does. `names` ends with NULL. */
int64_t build_tree_signature(const char *directory, const char *const *names);
