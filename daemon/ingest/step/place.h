/* Where a compiler ran that `run` did not see, and the depfile that it left. */
#pragma once

#include "ingest/step/units.h"

struct placed_depfile {
    struct strings inputs;
    struct place place;
};

/* False unless there is one that was written since `since_us`. It belongs to `arena`. */
bool place_read_depfile(const struct units *units, const struct unit *unit, int64_t since_us,
                        struct placed_depfile *depfile, struct arena *arena);
/* What the relative paths in the unit's trace start from. */
struct place place_of_trace(const struct units *units, const struct unit *unit,
                            const struct parsed_trace *parsed, struct arena *arena);
