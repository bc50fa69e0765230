#include "commands/readers.h"

#include "commands/answer_cache.h"

#include <malloc.h>
#include <pthread.h>

enum { MOST_IDLE_CONNECTIONS = 2 };

struct readers {
    char *path;
    struct database_cache *cache;
    struct answer_cache *answers;
    pthread_rwlock_t file_lock; /* Shared while a connection is opened or closed. */
    pthread_mutex_t idle_lock;
    struct store *idle[MOST_IDLE_CONNECTIONS];
    size_t idle_count;
};

struct readers *readers_create(const char *path)
{
    struct readers *readers = memory_zeroed(1, sizeof *readers);
    text_replace(&readers->path, path);
    readers->cache = database_cache_create();
    readers->answers = answer_cache_create();
    pthread_mutex_init(&readers->idle_lock, NULL);
    pthread_rwlock_init(&readers->file_lock, NULL);
    return readers;
}

void readers_destroy(struct readers *readers)
{
    readers_drop_connections(readers);
    pthread_mutex_destroy(&readers->idle_lock);
    pthread_rwlock_destroy(&readers->file_lock);
    database_cache_destroy(readers->cache);
    answer_cache_destroy(readers->answers);
    free(readers->path);
    free(readers);
}

const char *readers_path(const struct readers *readers)
{
    return readers->path;
}

struct answer_cache *readers_answers(const struct readers *readers)
{
    return readers->answers;
}

static struct store *take_idle(struct readers *readers)
{
    pthread_mutex_lock(&readers->idle_lock);
    struct store *store = readers->idle_count ? readers->idle[--readers->idle_count] : NULL;
    pthread_mutex_unlock(&readers->idle_lock);
    return store;
}

void readers_lock_file(struct readers *readers)
{
    pthread_rwlock_wrlock(&readers->file_lock);
}

void readers_unlock_file(struct readers *readers)
{
    pthread_rwlock_unlock(&readers->file_lock);
}

static struct store *open_reader(struct readers *readers, struct error *err)
{
    pthread_rwlock_rdlock(&readers->file_lock);
    struct store *store = store_open(readers->path, STORE_READER, err);
    pthread_rwlock_unlock(&readers->file_lock);
    return store;
}

static void close_reader(struct readers *readers, struct store *store)
{
    pthread_rwlock_rdlock(&readers->file_lock);
    if (store_has_moved(store))
        store_leave_untouched(store);
    store_close(store);
    pthread_rwlock_unlock(&readers->file_lock);
}

bool readers_borrow(struct readers *readers, struct database *database, const atomic_bool *cancelled,
                    struct arena *arena, struct error *err)
{
    struct store *store = NULL;
    while ((store = take_idle(readers)) && store_has_moved(store))
        close_reader(readers, store);
    if (!store && !(store = open_reader(readers, err)))
        return false;
    store_cancel_on(store, cancelled);
    store_begin(store);
    *database =
        (struct database){.store = store, .cache = readers->cache, .layout = store_layout(store, arena)};
    return true;
}

bool readers_return(struct readers *readers, struct database *database, bool is_reusable, struct error *err)
{
    struct store *store = database->store;
    store_cancel_on(store, NULL);
    const bool ok = store_end(store, err);
    pthread_mutex_lock(&readers->idle_lock);
    const bool is_kept = ok && is_reusable && readers->idle_count < MOST_IDLE_CONNECTIONS;
    if (is_kept)
        readers->idle[readers->idle_count++] = store;
    pthread_mutex_unlock(&readers->idle_lock);
    if (!is_kept)
        close_reader(readers, store);
    database->store = NULL;
    return ok;
}

void readers_drop_connections(struct readers *readers)
{
    for (struct store *store = NULL; (store = take_idle(readers));)
        close_reader(readers, store);
}

void readers_clear_cache(struct readers *readers)
{
    database_cache_clear(readers->cache);
    answer_cache_clear(readers->answers);
    (void)malloc_trim(0);
}

bool readers_warm_up(struct readers *readers, const atomic_bool *cancelled, struct error *err)
{
    struct arena arena = {0};
    struct database database;
    bool ok = readers_borrow(readers, &database, cancelled, &arena, err);
    if (ok) {
        (void)malloc_trim(0); /* Returns what the threads of the scan freed. */
        database_cache_names(&database);
        (void)malloc_trim(0);
        ok = store_end(database.store, err);
        store_checkpoint(database.store);
        ok = readers_return(readers, &database, true, err) && ok;
    }
    arena_release(&arena);
    return ok;
}
