/* What a compile's flags say about where its headers come from. */
#pragma once

#include "buildtally/text.h"

/* Paths are as the flags spell them. */
struct include_flags {
    struct strings quoted;   /* Directories for `#include "..."` alone. */
    struct strings searched; /* Directories for both kinds, in the order in which the compiler tries them. */
    struct strings forced;   /* Files that are read before the source. */
    bool uses_pch, makes_pch;
};

/* `flags` are in the form that is stored with a compile. The result belongs to `arena`. */
struct include_flags include_flags_read(const char *flags, struct arena *arena);
