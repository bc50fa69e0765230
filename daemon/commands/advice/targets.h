/* A selection's units by target, and the targets that can share a precompiled header. */
#pragma once

#include "commands/advice/step_loader.h"

enum build_system { SYSTEM_OTHER, SYSTEM_CMAKE, SYSTEM_MESON };

/* Text that is pasted reaches all of a target, so all but `units` and `other_units` describe all of it: also
 * what has no trace or is not selected. */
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
    bool is_follower;    /* It is some other target's `next`. */
    struct target *next; /* One that would reuse its precompiled header. */
};

struct targets {
    struct target *items;
    size_t count, capacity;
    struct map by_name; /* Positions from 1, until the targets are sorted. */
};

/* In alphabetical order. Texts belong to `arena`. */
struct targets targets_find(const struct selection *selection, const struct steps *steps,
                            struct arena *arena);
void targets_release(struct targets *targets);
