/* Which part of a build step's command runs the compiler, where, and with which variables. */
#pragma once

#include "formats/command/launchers.h"

enum compiler_kind { COMPILER_NONE, COMPILER_GNU, COMPILER_CL };

/* Which style of options the program takes, going by its name. */
enum compiler_kind compiler_kind_of(const char *program, struct arena *arena);

/* These give the part that is most like a compile of `source`, with a `problem` unless it surely is one. Its
 * words are empty where the command runs nothing. */
struct invocation compiler_call_in_line(const char *line, const char *directory, const char *source,
                                        struct arena *arena);
struct invocation compiler_call_in_words(struct strings words, const char *directory, const char *source,
                                         struct arena *arena);
