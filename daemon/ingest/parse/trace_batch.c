#include "ingest/parse/trace_batch.h"

#include "os/parallel.h"

#include <pthread.h>

enum { FILES_PER_THREAD = 4, SLOTS_PER_THREAD = 4 };

enum stage { STAGE_FREE, STAGE_PARSED, STAGE_NAMED, STAGE_PACKED };

struct slot {
    enum stage stage;
    struct trace_file file;
};

/* What the threads share. */
struct pool {
    const struct trace_batch *batch;
    const char *directory;
    struct ingest_progress *progress;
    atomic_size_t next;
    struct trace_sink sink;
    pthread_mutex_t sink_lock;
};

struct pending_file *trace_batch_add(struct trace_batch *batch, const char *path, int64_t known_signature)
{
    const uint32_t index = index_intern(&batch->by_path, digest_text(path), batch->files.count);
    if (index == batch->files.count)
        VECTOR_PUSH(&batch->files,
                    (struct pending_file){arena_string(&batch->arena, path), NULL, known_signature});
    else if (!known_signature)
        batch->files.items[index].known_signature = 0;
    return &batch->files.items[index];
}

/* False when no file is left. */
static bool parse_next(struct pool *pool, struct slot *slot)
{
    assert(slot->stage == STAGE_FREE);
    const size_t index = atomic_fetch_add(&pool->next, 1);
    if (index >= pool->batch->files.count || pool->progress->is_cancelled)
        return false;
    const struct pending_file *pending = &pool->batch->files.items[index];
    slot->file.name = pending->name;
    if (trace_file_read(&slot->file, pool->directory, pending->path, pending->known_signature))
        slot->stage = STAGE_PARSED;
    pool->progress->done++;
    return true;
}

/* The caller holds `sink_lock`. */
static void deliver(struct pool *pool, struct slot *slot)
{
    const struct trace_sink *sink = &pool->sink;
    if (slot->stage == STAGE_PARSED) {
        slot->stage = sink->parsed(sink->context, &slot->file) ? STAGE_NAMED : STAGE_FREE;
    } else if (slot->stage == STAGE_PACKED) {
        sink->packed(sink->context, &slot->file);
        slot->stage = STAGE_FREE;
    }
    if (sink->has_failed(sink->context))
        atomic_store(&pool->next, pool->batch->files.count);
}

static void pack(struct slot *slot)
{
    assert(slot->file.content == CONTENT_COMPILE);
    parsed_trace_pack(&slot->file.parsed);
    if (slot->file.is_large)
        parsed_trace_keep_packed(&slot->file.parsed);
    slot->stage = STAGE_PACKED;
}

/* NULL when all are in use, or when one holds a large trace, which limits a thread's memory. */
static struct slot *find_spare(struct slot slots[SLOTS_PER_THREAD])
{
    struct slot *spare = NULL;
    for (size_t i = SLOTS_PER_THREAD; i-- > 0;) {
        if (slots[i].stage == STAGE_FREE)
            spare = &slots[i];
        else if (slots[i].file.is_large)
            return NULL;
    }
    return spare;
}

/* Waiting for the lock would leave a core idle, so a thread that finds it taken parses another file first. */
static void work(void *context, size_t thread)
{
    (void)thread;
    struct pool *pool = context;
    struct slot slots[SLOTS_PER_THREAD] = {0};
    struct slot *const end = slots + SLOTS_PER_THREAD;
    for (bool has_files = true, is_holding = false; has_files || is_holding;) {
        struct slot *spare = find_spare(slots);
        has_files = has_files && (!spare || parse_next(pool, spare));
        if ((has_files && find_spare(slots) ? pthread_mutex_trylock(&pool->sink_lock)
                                            : pthread_mutex_lock(&pool->sink_lock)) != 0)
            continue;
        for (struct slot *slot = slots; slot < end; slot++)
            deliver(pool, slot);
        pthread_mutex_unlock(&pool->sink_lock);
        is_holding = false;
        for (struct slot *slot = slots; slot < end; slot++) {
            if (slot->stage == STAGE_NAMED)
                pack(slot);
            is_holding |= slot->stage != STAGE_FREE;
        }
    }
    for (struct slot *slot = slots; slot < end; slot++)
        trace_file_release(&slot->file);
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const struct pending_file *)a)->path, ((const struct pending_file *)b)->path);
}

void trace_batch_run(struct trace_batch *batch, const char *directory, struct trace_sink sink,
                     struct ingest_progress *progress)
{
    /* Files of one folder share most of their names, which then get close numbers and pack smaller. */
    VECTOR_SORT(&batch->files, compare_paths);
    progress->done = 0;
    progress->total = (int64_t)batch->files.count;

    struct pool pool = {.batch = batch,
                        .directory = directory,
                        .progress = progress,
                        .sink = sink,
                        .sink_lock = PTHREAD_MUTEX_INITIALIZER};
    parallel_for(parallel_threads_for(batch->files.count, FILES_PER_THREAD), 1, work, &pool);
    trace_batch_release(batch);
}

void trace_batch_release(struct trace_batch *batch)
{
    free(batch->files.items);
    map_release(&batch->by_path);
    arena_release(&batch->arena);
    *batch = (struct trace_batch){0};
}
