/* The CMake code that a patch appends to the top CMakeLists.txt. */
#pragma once

#include "fix/project.h"

/* Opens a block for a CMake that knows all that the patch uses, and for which `condition` holds unless it is
 * NULL. Close it with "endif()". */
void cmake_open_block(struct buffer *text, const char *condition);
/* Adds `code` inside that block, for configurations that have all of the targets. */
void cmake_add_for_targets(struct buffer *text, const struct strings *targets, const char *code);
/* Code that turns a property on for some of a target's sources. */
const char *cmake_source_property(const struct project *project, const char *target,
                                  const struct strings *sources, const char *property, struct arena *arena);
