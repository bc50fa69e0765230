/* What a compile's trace does not say: its working directory, flags, inputs and wall time. */
#pragma once

#include "ingest/lifecycle.h"
#include "ingest/step/units.h"
#include "ingest/versions.h"

/* Zero it, then set the first two fields. */
struct step_facts {
    struct units *units;
    struct versions *versions;

    enum tool_state tool;
    bool awaits_inputs; /* Some compile's dependencies may have been written since they were looked for. */
    const char *last_flags; /* The flags that were last numbered, and their number. */
    uint32_t last_flags_id;
    struct ids files_by_node; /* File ids by the numbers that .ninja_deps had in `deps_generation`. */
    uint32_t deps_generation;
    struct ids inputs;
};

/* Call it before each pass over new traces or over all units. */
void step_facts_begin_pass(struct step_facts *facts, enum tool_state tool);
/* What the relative paths in the unit's trace start from. */
struct place step_facts_place(const struct units *units, const struct unit *unit,
                              const struct parsed_trace *parsed, struct arena *arena);
/* Adds what has become known to `compile`, and says whether that changed it. */
bool step_facts_attach(struct step_facts *facts, struct unit *unit, struct compile *compile);
/* Symbolic links may have changed, so resolve paths anew from here on. */
void step_facts_forget_paths(struct step_facts *facts);
void step_facts_release(struct step_facts *facts);
