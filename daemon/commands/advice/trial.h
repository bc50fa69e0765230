/* The daemon's half of `try`: it says what to compile, and the client does it. */
#pragma once

#include "analysis/trial_sample.h"
#include "commands/selection.h"

struct trial_edit {
    struct include_edit include;
    const char *name; /* Of the file, as the user gave it. */
    const char *path; /* Where the file is now. */
};

struct trial {
    const struct selection *selection;
    VECTOR(struct trial_edit) edits;
    struct trial_units units;
    size_t most_units;         /* How many may be compiled. */
    bool has_old_dependencies; /* Files changed since the build, so any unit may read an edited one by now. */
    struct environment environment; /* The user's, for running ninja. */
    struct arena *arena;
};

/* Sets the facts `edits` and `jobs`, which has a command without outputs for each unit to compile. Sets
 * `doubt` too, where those compiles cannot show that all code stays the same. */
bool trial_reply(const struct trial *trial, struct reply *reply, struct error *err);
