/* What a build needs beyond its compile commands, by ninja's graph. */
#pragma once

#include "base/map.h"
#include "buildtally/memory.h"

/* Zero it. Without a graph that can be read whole, it stays empty. */
struct ninja_needs {
    bool is_read;
    struct arena arena;
    struct map optional_objects; /* Those that no default target depends on. */
    /* The files that the manifest, and the generators that compiles wait for, are made from; as spelled. */
    struct strings generator_inputs;
};

/* Does nothing if it has been read since it was released. */
void ninja_needs_read(struct ninja_needs *needs, const char *directory);
bool ninja_needs_is_optional(const struct ninja_needs *needs, const char *object);
void ninja_needs_release(struct ninja_needs *needs);
