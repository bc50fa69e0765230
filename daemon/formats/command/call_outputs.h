/* What one call of a compiler makes, where no compile database has named its source. */
#pragma once

#include "formats/command/compile_db.h"

/* All of it belongs to the arena. */
struct call_outputs {
    VECTOR(struct compile_command) compiles; /* One for each source, without the others in its arguments. */
    const char *link;                        /* The output of a call that only links, else NULL. */
    bool lacks_words;                        /* A response file could not be read. */
};

/* Both are empty for a call that only assembles or preprocesses, or that reads its source from a pipe. */
struct call_outputs call_outputs_of(const char *directory, struct strings arguments, struct arena *arena);
/* The command for one of those sources. `arguments` hold no other. False if it makes no file. */
bool call_outputs_compile(const char *directory, const char *source, struct strings arguments,
                          struct compile_command *command, struct arena *arena);
