/* How many units depend on each file, or on each group of files. */
#pragma once

#include "buildtally/memory.h"

/* Set the first two fields, and zero the rest. */
struct dependents {
    const uint32_t *groups; /* By file; NULL to count for the files themselves. */
    uint32_t last_file;

    struct ids counts; /* By file or group. */
    uint32_t units;
    struct ids last_units; /* Beside `counts`: the last unit that was counted. */
};

/* `files` are those that one unit read, with its source first. */
void dependents_add(struct dependents *dependents, const struct ids *files);
/* Releases `dependents`, and gives its counts to `arena`. */
struct ids dependents_finish(struct dependents *dependents, struct arena *arena);
