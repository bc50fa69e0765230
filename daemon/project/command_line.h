/* What a compiler's command line means. */
#pragma once

#include "project/compile_db.h"

/* Appends the words of `line`, quoted as for a POSIX shell or for Windows. */
void command_line_split(const char *line, bool is_windows, struct arena *arena, struct strings *words);
/* Fills in the rest of a command that has its directory, source, arguments and perhaps output. False if it
 * is no compile. */
bool command_line_interpret(struct compile_command *command, bool is_windows, struct arena *arena);
/* "ccache" or "sccache" where a launcher's command line runs one, else NULL. */
const char *command_line_find_cache(const char *line);
