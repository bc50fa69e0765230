/* What a compile's trace does not say: its working directory, flags, inputs and wall time. */
#pragma once

#include "ingest/lifecycle.h"
#include "ingest/step/units.h"
#include "ingest/versions.h"

/* ninja's log places a run only to some milliseconds. */
enum { LOG_SLACK_US = 100000, LOG_ROUNDING_US = 2000 };

/* Zero it, then set the first two fields. */
struct step_facts {
    struct units *units;
    struct versions *versions;

    enum tool_state tool;
    bool is_in_run;
    bool awaits_inputs;  /* Some compile's dependencies may have been written since they were looked for. */
    uint64_t last_flags; /* A digest of the flags that were last numbered, and their number. */
    uint32_t last_flags_id;
    struct ids files_by_node; /* File ids by the numbers that .ninja_deps had in `deps_generation`. */
    uint32_t deps_generation;
    struct ids inputs;
};

/* For a step that left no trace. `name` is its unit's. */
struct compile compile_without_trace(enum compile_kind kind, const char *name, int64_t began_us,
                                     int64_t total_us);

/* Call it before each pass over new traces or over all units. */
void step_facts_begin_pass(struct step_facts *facts, enum tool_state tool);
/* Reads all inputs that ninja knows of, which a first scan would otherwise do a few at a time under its lock.
 */
void step_facts_read_ahead(struct step_facts *facts);
/* Adds what has become known to `compile`, and says whether that changed it. */
bool step_facts_attach(struct step_facts *facts, struct unit *unit, struct compile *compile);
/* The next two are for facts that a record gives. `files` are the ids of the files that the compile read. */
void step_facts_set_inputs(struct step_facts *facts, const struct unit *unit, struct compile *compile,
                           const struct ids *files);
uint32_t step_facts_number_flags(struct step_facts *facts, const char *flags);
/* Symbolic links may have changed, so resolve paths anew from here on. */
void step_facts_forget_paths(struct step_facts *facts);
void step_facts_release(struct step_facts *facts);
