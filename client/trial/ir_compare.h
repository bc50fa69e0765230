/* Whether two compiles of a unit made the same code, judged by their unoptimised LLVM IR. */
#pragma once

#include "buildtally/text.h"

enum sameness { CODE_UNDECIDED, CODE_SAME, CODE_DIFFERENT };

/* The code is the same if both export the same definitions, and those and everything they use are equal,
 * ignoring order, local names, debug information and <iostream>'s initialiser. Otherwise `difference`
 * describes a change, as in "'main' changes". Undecided if a text is not IR. */
enum sameness ir_compare(const char *before, const char *after, const char **difference, struct arena *arena);
