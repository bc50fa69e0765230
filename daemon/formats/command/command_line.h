/* What a compiler's command line means. */
#pragma once

#include "formats/command/compile_db.h"

/* Fills in the rest of a command that has its directory, source, arguments and perhaps output. False if it
 * is no compile. */
bool command_line_interpret(struct compile_command *command, bool is_windows, struct arena *arena);
