/* What a compiler's process, or a launcher's, does before its main(). */
#pragma once

#include "program.h"

#include "buildtally/text.h"

/* Returns the arguments for main(), followed by NULL. A process that begins a step may fork, and then only
 * its child returns. */
struct strings process_prepare(enum program program, const char *executable, struct strings arguments);
