/* What a file's extension says about its content. */
#pragma once

#include <stdbool.h>

enum language {
    LANGUAGE_UNKNOWN, /* Also that of a header, which takes the language of the source that includes it. */
    LANGUAGE_C,
    LANGUAGE_CXX,
    LANGUAGE_OBJECTIVE_C,
    LANGUAGE_OBJECTIVE_CXX,
    LANGUAGE_CUDA,
    LANGUAGE_HIP,
    LANGUAGE_ASSEMBLY,
};

enum language language_of(const char *path);
/* The main file of a translation unit in a C-family language. */
bool language_is_source(const char *path);
/* Meant to be included: a header, or a fragment such as `.inc` or `.def`. */
bool language_is_header(const char *path);
/* A C-family file that a compiler takes as its input: a source, preprocessed or not, or a whole header. */
bool language_is_compiler_input(const char *path);
/* A source that a compiler would not read as C++, such as C, Objective-C, CUDA or assembly. */
bool language_is_other_than_cxx(const char *path);
