/* Changes in how units are built: the compiler, the flags, precompiled headers and unity builds. */
#pragma once

#include "analysis/diff/cause.h"
#include "analysis/diff/changes.h"

/* By a file's number, its enum file_state in a precompiled header that gained or lost files. */
struct pch_changes {
    struct ids states;
};

bool unit_is_pch(const struct state_entry *unit);
/* Whether CMake or Meson generated its source, to compile several others as one. */
bool unit_is_unity(const struct state_entry *unit);

/* Call it for the pairs of the precompiled headers before the next is called for any other. */
void setup_note_pch(struct pch_changes *pch, const struct changes *changes);
/* False if the pair's change is due to edits instead. The cause's texts are the pair's or the arena's. */
bool setup_find_cause(const struct changes *changes, const struct pch_changes *pch, struct cause *cause,
                      struct arena *arena);
/* Whether a CAUSE_FLAGS has one such as -O2 or -g. */
bool setup_flags_shape_code(const struct cause *cause);
