#include "commands/views/sideline.h"

#include "store/names.h"

#include <malloc.h>
#include <pthread.h>

struct sideline {
    struct query query;
    struct selection selection;
    sideline_work work;
    void *context;

    struct arena arena;
    struct error err;
    bool has_worked;
    struct readers *readers; /* NULL unless `database` is borrowed from it. */
    struct database database;
    pthread_t thread;
    bool has_thread;
};

static void *run(void *argument)
{
    struct sideline *sideline = argument;
    sideline->has_worked = sideline->work(&sideline->query, &sideline->selection, sideline->context);
    return NULL;
}

/* The second snapshot may be a later one. It still has the same compiles and names unless history was pruned
 * in between, which starts a new epoch of names. */
static bool borrow_twin(struct sideline *sideline, const struct query *query, const struct database *database)
{
    struct error not_borrowed = {0};
    if (database->exported_path || !readers_borrow(query->directories[0].readers, &sideline->database,
                                                   query->cancelled, &sideline->arena, &not_borrowed))
        return false;
    sideline->readers = query->directories[0].readers;
    return store_names_epoch(sideline->database.store) == store_names_epoch(database->store);
}

struct sideline *sideline_start(struct query *query, const struct selection *selection, sideline_work work,
                                void *context)
{
    struct sideline *sideline = memory_zeroed(1, sizeof *sideline);
    *sideline = (struct sideline){.selection = *selection, .work = work, .context = context};
    sideline->query = (struct query){.request = query->request,
                                     .arena = &sideline->arena,
                                     .err = &sideline->err,
                                     .cancelled = query->cancelled,
                                     .directories = query->directories};
    if (borrow_twin(sideline, query, selection->database)) {
        sideline->selection.database = &sideline->database;
        sideline->has_thread = pthread_create(&sideline->thread, NULL, run, sideline) == 0;
    }
    if (!sideline->has_thread)
        run(sideline);
    return sideline;
}

bool sideline_finish(struct sideline *sideline, struct error *err)
{
    if (sideline->has_thread)
        (void)pthread_join(sideline->thread, NULL); /* It fails only for a thread that is not there. */
    if (!sideline->has_worked)
        *err = sideline->err;
    const bool ok =
        (!sideline->readers || readers_return(sideline->readers, &sideline->database, true, err)) &&
        sideline->has_worked;
    arena_release(&sideline->arena);
    free(sideline);
    (void)malloc_trim(0); /* What the thread freed stays in a heap that no other is likely to use. */
    return ok;
}
