#include "commands/views/helper_thread.h"

#include "store/names.h"

#include <malloc.h>
#include <pthread.h>

struct helper_thread {
    struct query query;
    struct selection selection;
    helper_thread_work work;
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
    struct helper_thread *helper = argument;
    helper->query.database = helper->selection.database;
    helper->has_worked = helper->work(&helper->query, &helper->selection, helper->context);
    return NULL;
}

/* The second snapshot may be a later one. It still has the same compiles and names unless history was pruned
 * in between, which starts a new epoch of names. */
static bool borrow_second_snapshot(struct helper_thread *helper, const struct query *query,
                                   const struct database *database)
{
    struct error not_borrowed = {0};
    if (database->exported_path || !readers_borrow(query->directories[0].readers, &helper->database,
                                                   query->cancelled, &helper->arena, &not_borrowed))
        return false;
    helper->readers = query->directories[0].readers;
    return store_names_epoch(helper->database.store) == store_names_epoch(database->store);
}

struct helper_thread *helper_thread_start(struct query *query, const struct selection *selection,
                                          helper_thread_work work, void *context)
{
    struct helper_thread *helper = memory_zeroed(1, sizeof *helper);
    *helper = (struct helper_thread){.selection = *selection, .work = work, .context = context};
    helper->query = (struct query){.request = query->request,
                                   .arena = &helper->arena,
                                   .err = &helper->err,
                                   .cancelled = query->cancelled,
                                   .directories = query->directories,
                                   .is_shared = query->is_shared};
    if (borrow_second_snapshot(helper, query, selection->database)) {
        helper->selection.database = &helper->database;
        /* The totals that a later snapshot has stored are not those of the selection. */
        helper->selection.is_current &=
            store_stamp(helper->database.store) == store_stamp(selection->database->store);
        helper->has_thread = pthread_create(&helper->thread, NULL, run, helper) == 0;
    }
    if (!helper->has_thread)
        run(helper);
    return helper;
}

bool helper_thread_finish(struct helper_thread *helper, struct error *err)
{
    if (helper->has_thread)
        (void)pthread_join(helper->thread, NULL); /* It fails only for a thread that is not there. */
    if (!helper->has_worked)
        *err = helper->err;
    const bool ok = (!helper->readers || readers_return(helper->readers, &helper->database, true, err)) &&
                    helper->has_worked;
    arena_release(&helper->arena);
    free(helper);
    (void)malloc_trim(0); /* What the thread freed stays in a heap that no other is likely to use. */
    return ok;
}
