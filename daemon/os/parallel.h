/* Work on all cores. The calling thread takes part, so the work is done even if no other can start. */
#pragma once

#include <stddef.h>

enum { PARALLEL_MOST_THREADS = 16 };

/* How many threads are worth having for `count` items, if one needs `least_each` to pay for its start. */
size_t parallel_threads_for(size_t count, size_t least_each);
/* Calls `work` once for each index below `count`, in any order, and returns when all calls have. */
void parallel_for(size_t count, size_t least_each, void (*work)(void *context, size_t index), void *context);
