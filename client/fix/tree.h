/* A copy of the project with a build directory, which CMake and ninja work in. */
#pragma once

#include "fix/project.h"

struct tree {
    struct runner *runner;
    const char *source, *build; /* `source` is the copy of the project's root. */
};

enum object_kind { OBJECT_UNIT, OBJECT_PCH, OBJECT_BATCH };

/* Files in the copy of the root are named relative to it, and others by absolute paths. */
struct object {
    const char *path; /* In the build directory. */
    const char *target, *source;
    enum object_kind kind;
    struct strings inputs; /* Sorted, and only those in the scratch directory. */
    int64_t wall_us;
};

struct objects {
    struct object *items;
    size_t count, capacity;
};

/* Copies and configures it, with `more_settings` after the project's own. */
bool tree_create(struct tree *tree, const char *name, const struct project *project,
                 const char *more_settings, struct error *err);
/* Builds what is out of date, and stops after `failures` failed steps; "0" is never. */
bool tree_build(const struct tree *tree, const char *failures, const char *activity,
                struct program_result *result, struct error *err);
/* Configures again and deletes all outputs first. The result's times are those of the build alone. */
bool tree_build_clean(const struct tree *tree, const char *activity, struct program_result *result,
                      struct error *err);
/* The C and C++ objects that are built. They belong to the scratch arena. */
bool tree_list_objects(const struct tree *tree, struct objects *objects, struct error *err);
/* A variable of CMake's that describes the compiler of "C" or "CXX", as `suffix` "_ID" does; or NULL. */
const char *tree_compiler_fact(const struct tree *tree, const char *language, const char *suffix);
/* Whether the project's install rules name the file, or a directory that holds it. */
bool tree_installs(const struct tree *tree, const char *file, bool *is_installed, struct error *err);
/* The name that an object would have for a path that a compiler printed. */
const char *tree_file_name(const struct tree *tree, const char *path);

/* Fills `path`, `target` and `kind`. The target is NULL for a path that is not an object's. */
struct object object_at(const char *path, struct arena *arena);
bool object_reads(const struct object *object, const char *file);
const struct object *objects_find(const struct objects *objects, const char *path);
