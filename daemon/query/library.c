#include "query/library.h"

#include <malloc.h>
#include <pthread.h>

enum { MOST_IDLE_CONNECTIONS = 2 };

struct library {
    char *path;
    struct catalog *catalog;
    pthread_rwlock_t door; /* Shared while a connection is opened or closed. */
    pthread_mutex_t lock;
    struct store *idle[MOST_IDLE_CONNECTIONS];
    size_t idle_count;
};

struct library *library_create(const char *path)
{
    struct library *library = memory_zeroed(1, sizeof *library);
    text_replace(&library->path, path);
    library->catalog = catalog_create();
    pthread_mutex_init(&library->lock, NULL);
    pthread_rwlock_init(&library->door, NULL);
    return library;
}

void library_destroy(struct library *library)
{
    library_drop_connections(library);
    pthread_mutex_destroy(&library->lock);
    pthread_rwlock_destroy(&library->door);
    catalog_destroy(library->catalog);
    free(library->path);
    free(library);
}

const char *library_path(const struct library *library)
{
    return library->path;
}

static struct store *take_idle(struct library *library)
{
    pthread_mutex_lock(&library->lock);
    struct store *store = library->idle_count ? library->idle[--library->idle_count] : NULL;
    pthread_mutex_unlock(&library->lock);
    return store;
}

void library_bar_readers(struct library *library)
{
    pthread_rwlock_wrlock(&library->door);
}

void library_admit_readers(struct library *library)
{
    pthread_rwlock_unlock(&library->door);
}

static struct store *open_reader(struct library *library, struct error *err)
{
    pthread_rwlock_rdlock(&library->door);
    struct store *store = store_open(library->path, STORE_READER, err);
    pthread_rwlock_unlock(&library->door);
    return store;
}

static void close_reader(struct library *library, struct store *store)
{
    pthread_rwlock_rdlock(&library->door);
    if (store_has_moved(store))
        store_leave_untouched(store);
    store_close(store);
    pthread_rwlock_unlock(&library->door);
}

bool library_borrow(struct library *library, struct database *database, const atomic_bool *cancelled,
                    struct arena *arena, struct error *err)
{
    struct store *store = NULL;
    while ((store = take_idle(library)) && store_has_moved(store))
        close_reader(library, store);
    if (!store && !(store = open_reader(library, err)))
        return false;
    store_cancel_on(store, cancelled);
    store_begin(store);
    *database =
        (struct database){.store = store, .catalog = library->catalog, .layout = store_layout(store, arena)};
    return true;
}

bool library_return(struct library *library, struct database *database, bool is_reusable, struct error *err)
{
    struct store *store = database->store;
    store_cancel_on(store, NULL);
    const bool ok = store_end(store, err);
    pthread_mutex_lock(&library->lock);
    const bool is_kept = ok && is_reusable && library->idle_count < MOST_IDLE_CONNECTIONS;
    if (is_kept)
        library->idle[library->idle_count++] = store;
    pthread_mutex_unlock(&library->lock);
    if (!is_kept)
        close_reader(library, store);
    database->store = NULL;
    return ok;
}

void library_drop_connections(struct library *library)
{
    for (struct store *store = NULL; (store = take_idle(library));)
        close_reader(library, store);
}

void library_forget(struct library *library)
{
    catalog_forget(library->catalog);
    (void)malloc_trim(0);
}

bool library_tidy(struct library *library, const atomic_bool *cancelled, struct error *err)
{
    struct arena arena = {0};
    struct database database;
    bool ok = library_borrow(library, &database, cancelled, &arena, err);
    if (ok) {
        (void)malloc_trim(0); /* The scan's threads have left much behind. */
        database_learn_names(&database);
        (void)malloc_trim(0);
        ok = store_end(database.store, err);
        store_checkpoint(database.store);
        ok = library_return(library, &database, true, err) && ok;
    }
    arena_release(&arena);
    return ok;
}
