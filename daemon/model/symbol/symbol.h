/* C++ names: demangling, template arguments and scopes. All of it is safe on any thread. */
#pragma once

#include "buildtally/text.h"

enum { SYMBOL_MAX_DEMANGLED_BYTES = 64 << 10 };

/* Appends the readable form. A symbol that cannot be demangled within the limit is appended as it is.
 * Of an MSVC symbol, the readable form is the qualified name alone, as in `ns::Vec<...>::push`. */
void symbol_demangle(const char *symbol, struct buffer *out);
/* Without the numbered suffixes that an optimiser gives its copies of a function, such as `.llvm.123`. They
 * change from build to build. */
struct slice symbol_identity(struct slice symbol);

enum symbol_group {
    SYMBOL_TEMPLATE,  /* `ns::Vec<$>::push<$>`: no template arguments, return type or parameters. */
    SYMBOL_CLASS,     /* `ns::Vec<int>`: all before the last scope. */
    SYMBOL_NAMESPACE, /* `ns`: the first scope, without template arguments. */
    SYMBOL_GROUP_COUNT
};

/* The groups of a name as clang's front end or the demangler prints it; "(global)" where it has no scope.
 * `name` ends with a NUL. The slices point into it, into `scratch`, which is overwritten, or at constants. */
void symbol_groups(struct slice name, struct buffer *scratch, struct slice groups[SYMBOL_GROUP_COUNT]);

/* Finds the next file path in a name at or after `from`, and says whether there was one. Paths stand before
 * `:LINE:COLUMN`, as in `f<(lambda at a.cpp:9:19)>`, `a.h:2:1 <Spelling=b.h:3:4>` and `<a.h:4:34, col:38>`.
 * `name` ends with a NUL. */
bool symbol_find_path(struct slice name, size_t from, struct slice *path);
