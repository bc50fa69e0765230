/* Which units read what another unit's compile made: a module interface, or a precompiled header. Whatever
 * recompiles that unit recompiles them too, though their own dependencies need not name its files. */
#pragma once

#include "model/step.h"

struct imports {
    const struct steps *steps;
    struct ids *direct; /* By unit. */
    size_t unit_count;
    struct ids imported;           /* Every unit that some other imports, rising. */
    struct index_table last_walks; /* By unit. */
    struct ids found;
};

void imports_open(struct imports *imports, const struct steps *steps, size_t unit_count);
/* All that the unit imports, directly or not. Ask once for each unit; the list lasts until the next call. */
const struct ids *imports_of(struct imports *imports, uint32_t unit);
void imports_close(struct imports *imports);
