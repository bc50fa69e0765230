/* Matches the record of a step to the units that it made, and gives their compiles its facts. */
#pragma once

#include "formats/command/compile_db.h"
#include "ingest/step/facts.h"
#include "ingest/step/record_files.h"

/* One unit's part in a record. */
struct recorded_step {
    const struct step_record *record;
    struct unit *unit;
    struct compile_command command; /* A link has only its directory and output. */
    struct strings traces;          /* Relative to the build directory where they lie in it. */
    bool shares_record; /* With other sources, so that its own CPU time and memory are not known. */
    bool has_compile;   /* The facts have been given to one. */
};

struct recorded_steps {
    struct recorded_step *items;
    size_t count, capacity;
};

/* Appends nothing for a configure probe. All but the vector belongs to `arena`. */
void recorded_steps_add(struct recorded_steps *steps, struct units *units, const struct record_files *files,
                        const struct step_record *record, struct arena *arena);
/* Makes it the unit's last step. False if the unit has a later one, as after a crash. */
bool recorded_step_begin(struct recorded_step *step, struct step_facts *facts);
void recorded_step_attach(struct recorded_step *step, struct step_facts *facts, struct compile *compile);
/* A compile with only the step's times, which lacks its facts. */
struct compile recorded_step_compile(const struct recorded_step *step);
