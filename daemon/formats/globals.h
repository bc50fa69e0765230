/* The names that C or C++ text declares at file scope, as far as its tokens show. */
#pragma once

#include "formats/tokens.h"

/* A zeroed one is at the start of a file. */
struct global_finder {
    struct token last, before_last;
    int64_t braces, parentheses; /* Open ones; not those of extern "C" or an unnamed namespace. */
};

struct global {
    struct slice name; /* Empty for none. */
    bool is_function;
    bool is_macro_argument; /* The first, as in glibc's `__MATHCALL (y1,, ...)`. It may be no declaration. */
};

/* Takes each token outside directives, and returns the name that it shows to be declared. */
struct global global_finder_add(struct global_finder *finder, const struct token *token);
