/* A selection's units by target, and the targets that can share a precompiled header. */
#pragma once

#include "query/advice/steps.h"

struct target {
    const char *name; /* NULL for the units that have none. */
    bool is_cmake;
    struct ids units, other_units; /* Positions in the selection: those in C++, and the rest. */
    uint32_t flags;                /* Of its first unit in C++. */
    bool has_mixed_flags, has_pch;
    bool is_program;     /* One that no other step needs. */
    bool is_follower;    /* It is some other target's `next`. */
    struct target *next; /* One that would reuse its precompiled header. */
};

struct targets {
    struct target *items;
    size_t count, capacity;
    struct map by_name; /* Positions from 1, until the targets are sorted. */
};

/* In alphabetical order. */
struct targets targets_find(const struct steps *steps);
void targets_release(struct targets *targets);
