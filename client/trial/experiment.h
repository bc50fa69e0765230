/* Compiling units with and without some edits, and comparing what the compiler made. */
#pragma once

#include "trial/batch.h"
#include "trial/ir_compare.h"
#include "trial/overlay.h"

struct experiment_unit {
    const char *name;
    struct compile_job command;
    double weight;          /* How many times its saving counts in the whole. */
    bool makes_pch;         /* Its code is compared in the units that use it. */
    bool may_be_unaffected; /* It is compiled only if the preprocessor finds that it reads an edited file. */
};

struct experiment {
    const struct experiment_unit *units;
    size_t unit_count;
    struct edits edits;
    size_t settled;       /* How many leading edits apply to both sides. */
    const char *activity; /* For the progress line; NULL for none. */
};

/* It covers only the experiment's units. */
struct outcome {
    bool is_reached;                 /* The compiler got to every edited line, in some unit. */
    const char *failed_unit, *error; /* NULL where all compile. */
    const char *witness;             /* The unit that does not compile or whose code differs, or NULL. */
    enum sameness code;              /* Undecided where one does not compile. */
    const char *reason;              /* What differs, or why that is undecided; else NULL. */
    int64_t saving_us;               /* Of CPU time, by the units' weights. */
    int64_t found_units;             /* The `may_be_unaffected` units that were affected. */
};

bool compile_job_is_gcc(const struct compile_job *command, struct arena *arena);

/* Runs only the units' compilers, and writes only to a temporary directory. Fails where a unit does not
 * compile even without the edits. The outcome's texts belong to `arena` or to the experiment. */
bool experiment_run(const struct experiment *experiment, struct outcome *outcome, struct arena *arena,
                    struct error *err);
