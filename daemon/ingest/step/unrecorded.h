/* Finds the objects that were written during a run by a compiler that the recorder could not see. */
#pragma once

#include "base/text_set.h"
#include "ingest/step/units.h"

/* Zero it, and set `began_us` when a run begins. */
struct unrecorded {
    int64_t began_us;
    struct text_set objects;
    struct map assembled; /* The stems of the files that steps with no unit name. */
    struct arena arena;
};

void unrecorded_note_object(struct unrecorded *unrecorded, const char *path);
/* For a step that has a record but no unit, such as one that assembles. */
void unrecorded_note_other_step(struct unrecorded *unrecorded, const struct strings *arguments);
/* Call it once all records are in, and before units_settle_outputs(). The note for the user, which belongs to
 * `arena`; or NULL. */
const char *unrecorded_describe(const struct unrecorded *unrecorded, const struct units *units,
                                struct arena *arena);
void unrecorded_release(struct unrecorded *unrecorded);
