/* What a build needs beyond its compile commands, by ninja's graph. */
#pragma once

#include "base/map.h"
#include "buildtally/memory.h"

/* A file that is not made by the build, and the step that reads it. Both are as ninja spells them. */
struct generator_input {
    const char *path, *output;
};

/* Zero it. Without a graph that can be read whole, it stays empty. */
struct ninja_needs {
    bool is_read;
    struct arena arena;
    struct map optional_objects;                     /* Those that no default target depends on. */
    VECTOR(struct generator_input) generator_inputs; /* Of the steps that compiles wait for. */
    struct strings manifest_inputs;
};

/* Does nothing if it has been read since it was released. */
void ninja_needs_read(struct ninja_needs *needs, const char *directory);
bool ninja_needs_is_optional(const struct ninja_needs *needs, const char *object);
void ninja_needs_release(struct ninja_needs *needs);
