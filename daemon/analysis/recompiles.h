/* Why compiles ran, and how much time each reason took. */
#pragma once

#include "model/compile.h"
#include "model/version.h"

/* The reasons other than an edited file. */
enum recompile_reason {
    RECOMPILE_FIRST,
    RECOMPILE_FLAGS,
    RECOMPILE_NO_EDIT,
    RECOMPILE_UNKNOWN,
    RECOMPILE_REASON_COUNT
};

struct recompile_cost {
    int64_t total_us, compiles;
    int64_t touches; /* Those of the compiles for which the file was written without a change. */
};

/* Zero it and set `files` and `writes`. */
struct recompiles {
    struct version_files files;
    struct file_writes writes; /* Oldest first. */
    struct recompile_cost by_reason[RECOMPILE_REASON_COUNT];
    VECTOR(struct recompile_cost) by_file;
    struct ids old_versions; /* By file. All 0 between calls. */
    struct ids edited;
};

/* Adds a compile unless it takes both compiles' inputs to tell why it ran; then it returns false. `previous`
 * is the unit's compile before, or NULL. */
bool recompiles_add(struct recompiles *recompiles, const struct compile *previous,
                    const struct compile *compile);
/* For that case: shares the compile's time evenly among the files whose version changed or, if there are
 * none, among those that were written between the two compiles. */
void recompiles_add_edits(struct recompiles *recompiles, const struct compile *previous,
                          const struct compile *compile, const struct ids *old_inputs,
                          const struct ids *new_inputs);
void recompiles_release(struct recompiles *recompiles);
