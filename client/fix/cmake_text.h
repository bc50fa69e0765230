/* The CMake code that a patch appends to the top CMakeLists.txt. */
#pragma once

#include "fix/project.h"

/* A source that must do without a change. */
struct exemption {
    const char *source;
    const char *why; /* A few words, for a comment. */
};

/* Sorted by source. */
struct exemptions {
    struct exemption *items;
    size_t count, capacity;
};

/* Does nothing if the source is there already. */
void exemptions_add(struct exemptions *exemptions, const char *source, const char *why);

/* Opens a block for a CMake that knows all that the patch uses, and for which `condition` holds unless it is
 * NULL. Close it with "endif()". */
void cmake_open_block(struct buffer *text, const char *condition);
/* Adds `code` inside that block, for configurations that have all of the targets. */
void cmake_add_for_targets(struct buffer *text, const struct strings *targets, const char *code);
/* Adds code inside that block that gives `properties` to each of the targets that the configuration has. */
void cmake_add_properties(struct buffer *text, const struct strings *targets, const char *properties);
/* Code that turns a property on for some of a target's sources. */
const char *cmake_source_property(const struct project *project, const char *target,
                                  const struct exemptions *sources, const char *property,
                                  struct arena *arena);
