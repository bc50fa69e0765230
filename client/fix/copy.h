/* Copying a source tree. */
#pragma once

#include "buildtally/error.h"

/* Both paths are absolute and resolved, and `to` does not exist yet. Keeps permissions and times. Leaves out
 * `.git`, CMake's build directories and `skipped`. A link into the tree leads into the copy. */
bool copy_tree(const char *from, const char *to, const char *skipped, struct error *err);
