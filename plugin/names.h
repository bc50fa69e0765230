/* Names of classes and functions, spelled much as clang spells them.
 *
 * GCC's own printer allocates trees and may instantiate templates, which could change the object. This one
 * only reads, calls nothing, and does a bounded amount of work, so a signal handler may use it. */
#pragma once

#include "gcc.h"

namespace buildtally
{

enum { NAME_MAX_BYTES = 2048 };

/* `out` has room for NAME_MAX_BYTES. Returns the length, without the NUL that it writes. In a very long
 * name, the later template arguments become "...". */
size_t name_print(tree class_or_function, char *out);

} // namespace buildtally
