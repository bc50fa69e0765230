/* What a compiler's command line means. */
#pragma once

#include "formats/command/compile_db.h"

/* Fills in the rest of a command that has its directory, source, arguments and perhaps output. False if it
 * is no compile. */
bool command_line_interpret(struct compile_command *command, bool is_windows, struct arena *arena);
/* Whether the extension is that of a source or header in C, C++ or a language built on them. */
bool command_line_is_c_span_kind(const char *path);
