/* Symbols as clang-cl writes them. */
#pragma once

#include "buildtally/text.h"

/* Appends the qualified name alone, with `<...>` for template arguments. False for a symbol it cannot read.
 */
bool microsoft_demangle(const char *symbol, struct buffer *out);
