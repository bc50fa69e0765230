/* Files that hold a compiler's options: @FILE, and clang's --config FILE. */
#pragma once

#include "buildtally/error.h"
#include "buildtally/text.h"

/* The words of such a file. Windows quotes a whole command line in the same way. */
struct strings response_file_split(const char *text, bool is_windows, struct arena *arena);
/* Whether the word is @FILE or one of the --config options. */
bool response_file_is_named(const char *word);
/* Replaces `words`, which start with the compiler, by what its driver sees once it has read those files.
 * Leaves them as they were on failure, which is ERROR_MISSING for a file that is not there. */
bool response_files_expand(struct strings *words, const char *directory, struct arena *arena,
                           struct error *err);
