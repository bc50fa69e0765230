/* The record that `run` leaves of one run of a compiler or linker: a JSON object in a file UNIQUE.step. */
#pragma once

#include "buildtally/error.h"
#include "buildtally/text.h"

#define STEP_RECORD_EXTENSION ".step"

struct step_record {
    const char *directory;      /* Absolute, as are the other paths. */
    struct strings arguments;   /* As the build gave them, from the compiler on. There is at least one. */
    int64_t began_us, ended_us; /* Since 1970. */
    int64_t cpu_us, peak_bytes;
    int status;           /* 128 plus the signal, if one ended it. */
    bool is_cached;       /* The launcher had the output, and no compiler ran. */
    const char *launcher; /* Such as "ccache", or NULL. */
    /* Beside the record, or wherever the build's own options put them: those are the user's files. */
    struct strings traces;
    const char *depfile; /* Beside the record, with a rule for each source; or NULL. */
    const char *note;    /* Why there is no trace and how to get one, or NULL. */
};

/* The record points into `arena`. Members that it does not know are passed over. */
bool step_record_parse(struct step_record *record, struct slice bytes, struct arena *arena,
                       struct error *err);
