/* The programs that a shell's command line runs, each with the directory and the variables that it gets. */
#pragma once

#include "formats/command/launchers.h"

typedef void invocation_visitor(void *context, struct invocation call);

/* Visits them in order, without their launchers. False if it gave up on a very long or deeply nested line. */
bool shell_walk(struct invocation start, const char *line, invocation_visitor *visit, void *context,
                struct arena *arena);
/* The LINE of `sh -c LINE`, or NULL for any other command. */
const char *shell_line_of(const struct strings *words);
