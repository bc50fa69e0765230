/* The build's targets, as far as advice needs them. */
#pragma once

#include "buildtally/text.h"

enum build_system { SYSTEM_OTHER, SYSTEM_CMAKE, SYSTEM_MESON };
enum library_kind { LIBRARY_NONE, LIBRARY_STATIC, LIBRARY_SHARED };

/* An edit of the build files reaches the whole target. So all fields but the two lists of units also cover
 * sources that have no trace or are not selected. */
struct target {
    const char *name; /* NULL for the units that have none. */
    enum build_system system;
    uint32_t flags; /* Those that a precompiled header would be built with; 0 where they are not known. */
    struct ids units, other_units; /* Positions in the selection: those that could use it, and the rest. */
    struct strings exempt_sources; /* The keys of C++ sources that must be compiled without it. */
    bool has_mixed_flags, has_pch;
    bool may_have_other_languages;
    bool is_external;    /* Another CMake project builds it, inside this one's build directory. */
    bool is_program;     /* One that no other step needs. */
    bool is_leaf;        /* It needs no other target. */
    struct target *next; /* The next that would share one precompiled header with it. */
    bool is_follower;    /* It is some other target's `next`. */
    bool is_c;           /* It has no C++, so its precompiled header is for C. */
    bool is_gcc;
    enum library_kind library;
    uint64_t code_flags; /* A digest of the flags that change the code but not the text, such as -O2. */
};

/* In alphabetical order. */
struct targets {
    struct target *items;
    size_t count, capacity;
};
