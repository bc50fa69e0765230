/* Splits the change in one unit's time among its causes. */
#pragma once

#include "analysis/diff/cause.h"
#include "analysis/diff/noise.h"

/* New work may cost this many times as much, event for event, as the unit's old work did. */
enum { NEW_WORK_FACTOR = 4 };

/* Appends the causes of a unit whose files were edited. Their texts are the pair's. */
void attribute_to_edits(const struct changes *changes, const struct noise *noise, struct causes *causes);
/* The one cause of a unit whose flags or compiler changed. Its texts are the pair's or the arena's. */
struct cause attribute_to_toolchain(const struct changes *changes, const struct noise *noise,
                                    struct arena *arena);
