#include "os/parallel.h"

#include "buildtally/memory.h"

#include <pthread.h>
#include <stdatomic.h>
#include <uv.h>

/* A thread takes its share in about this many pieces, so that the threads end together. */
enum { PIECES_PER_THREAD = 64 };

struct loop {
    void (*work)(void *context, size_t index);
    void *context;
    size_t count, piece;
    atomic_size_t next;
};

size_t parallel_threads_for(size_t count, size_t least_each)
{
    const int64_t wanted = min_i64((int64_t)(count / least_each), PARALLEL_MOST_THREADS);
    return wanted > 1 ? (size_t)min_i64(wanted, uv_available_parallelism()) : 1;
}

static void *take_pieces(void *context)
{
    struct loop *loop = context;
    for (size_t first = 0; (first = atomic_fetch_add(&loop->next, loop->piece)) < loop->count;)
        for (size_t i = first; i < first + loop->piece && i < loop->count; i++)
            loop->work(loop->context, i);
    return NULL;
}

void parallel_for(size_t count, size_t least_each, void (*work)(void *context, size_t index), void *context)
{
    const size_t wanted = parallel_threads_for(count, least_each);
    struct loop loop = {work, context, count, .piece = 1 + count / wanted / PIECES_PER_THREAD};
    pthread_t threads[PARALLEL_MOST_THREADS];
    size_t started = 0;
    while (started + 1 < wanted && pthread_create(&threads[started], NULL, take_pieces, &loop) == 0)
        started++;
    take_pieces(&loop);
    while (started > 0)
        pthread_join(threads[--started], NULL);
}
