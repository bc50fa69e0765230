/* How far ingest is with a batch of files. Other threads read it, and may cancel the work. */
#pragma once

#include <stdatomic.h>

struct ingest_progress {
    atomic_int_fast64_t done, total; /* `total` is 0 between batches. */
    atomic_bool is_cancelled;
};
