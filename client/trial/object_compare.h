/* Whether two compiles of a unit by GCC, which has no IR to compare, made the same code. */
#pragma once

#include "buildtally/error.h"
#include "buildtally/text.h"

/* Both objects must be compiled with these after the unit's own flags. The list ends with NULL. */
extern const char *const object_compare_flags[];

/* The code is the same if both have the same symbols, functions, variables and exception tables, in any
 * order. `difference` is then NULL, and otherwise describes a change, as in "'main' changes". */
bool object_compare(const char *before, const char *after, const char **difference, struct arena *arena,
                    struct error *err);
