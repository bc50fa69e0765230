/* What an object defines, in a form that does not depend on what else was compiled with it. The object must
 * be unoptimised, with a section for each function and variable. */
#pragma once

#include "buildtally/error.h"
#include "buildtally/text.h"

enum definition_kind {
    DEFINITION_STRONG,
    DEFINITION_WEAK,        /* An inline function or an instantiation, which many units may define. */
    DEFINITION_INITIALISER, /* Code that runs before main(). Its name is empty. */
    DEFINITION_VARIABLE     /* A writable variable of the unit's own that its functions use. No digest. */
};

struct definition {
    const char *name;
    uint64_t digest; /* Of its bytes, the names that it refers to, and all that it uses of the unit's own. */
    enum definition_kind kind;
    const char *source; /* The caller's. */
};

struct definitions {
    struct definition *items;
    size_t count, capacity;
};

/* Appends them. Names belong to `arena`. <iostream>'s initialiser is left out. */
bool object_code_read(const char *path, const char *source, struct definitions *definitions,
                      struct arena *arena, struct error *err);
