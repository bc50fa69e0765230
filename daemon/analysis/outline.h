/* What the text of each file on disk says about the advice that is safe for it: which macros the project
 * defines and outside headers use, where an #include stands, which names may clash, and how class templates
 * are declared. */
#pragma once

#include "base/index.h"

enum class_key { CLASS_KEY_NONE, CLASS_KEY_CLASS, CLASS_KEY_STRUCT, CLASS_KEY_UNION, CLASS_KEY_COUNT };

/* A #define or #undef in the project, or a use of that macro in a stable header. */
struct macro_mention {
    uint32_t macro, line;
    bool is_conditional; /* A definition inside an #if, or a use in the condition of one. */
};

struct outline {
    bool is_stable;   /* A header that the project does not edit. Its mentions are uses. */
    bool is_module;   /* It has a module declaration, which nothing may precede. */
    bool lacks_guard; /* It declares something, and would again if it were included twice. */
    VECTOR(struct macro_mention) mentions;
    struct ids enclosed_lines; /* Those of #includes inside braces, as of extern "C". */
    struct ids globals;        /* The names that a source declares at file scope. */
    bool is_rarely_edited;     /* As git shows, for one of the project's. */
};

struct outlines {
    VECTOR(struct outline) files; /* By the files' numbers. One that cannot be read has an empty outline. */
    VECTOR(bool) is_feature_test; /* By macro. Such as _GNU_SOURCE, which any system header may obey. */
    VECTOR(struct ids) declarers; /* By global: the stable headers that declare that name too. */
    struct map class_keys;        /* By the digest of a class template's unqualified name. */
};
