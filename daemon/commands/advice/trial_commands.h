/* The compile commands that a trial needs, from the compile database. */
#pragma once

#include "commands/advice/trial.h"

/* Paths are where the files are now. Everything belongs to the trial's arena. */
struct trial_command {
    const char *directory, *source; /* `source` is NULL where the database has no command. */
    struct strings arguments, environment;
    const char *problem; /* Why it cannot be run, or NULL. */
    bool makes_pch, makes_module;
};

struct precompiled_header {
    const char *output, *source;
    bool is_edited; /* It holds an edited file, or may, and so cannot be used with the edit. */
};

struct trial_commands {
    struct trial_command *sampled; /* By position among the trial's units. */
    /* Those of units whose dependencies are unknown or out of date, which may read an edited file too.
     * Only as many are kept as may be compiled. */
    VECTOR(struct trial_command) unknown;
    size_t unknown_count;
    size_t unselected_count; /* Units that read an edited file, and that the selection leaves out. */
    VECTOR(struct precompiled_header) headers;
    bool has_importers; /* Some unit imports a C++20 module. */
};

bool trial_commands_find(const struct trial *trial, struct trial_commands *found, struct error *err);
