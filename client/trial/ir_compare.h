/* Whether two compiles of a unit made the same code, judged by their unoptimised LLVM IR. */
#pragma once

#include "buildtally/text.h"

enum sameness { CODE_UNDECIDED, CODE_SAME, CODE_DIFFERENT };

/* The code is the same if both export the same definitions, and those and all that they use are equal but for
 * order, local names, debug information and <iostream>'s initialiser. Otherwise `difference` says what is
 * not, as in "'main' changes". Undecided where a text is not IR. */
enum sameness ir_compare(const char *before, const char *after, const char **difference, struct arena *arena);
