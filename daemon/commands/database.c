#include "commands/database.h"

#include "base/map.h"
#include "buildtally/file.h"
#include "store/names.h"

#include <pthread.h>

/* Up to this many names come straight from the database, so that a ranking never waits for the catalog. */
enum { MOST_SINGLE_LOOKUPS = 1000 };

struct shelf {
    pthread_mutex_t lock;
    int64_t epoch;
    struct text_column texts[GROUP_NONE + 1]; /* By number; position 0 is unused. */
    struct ids groups[GROUP_NONE];            /* By the name's number. */
    struct map groups_by_text[GROUP_NONE];
};

struct catalog {
    struct shelf shelves[RANKED_KIND_COUNT];
    struct state_cache *state_cache;
};

struct catalog *catalog_create(void)
{
    struct catalog *catalog = memory_zeroed(1, sizeof *catalog);
    for (size_t kind = 0; kind < RANKED_KIND_COUNT; kind++)
        pthread_mutex_init(&catalog->shelves[kind].lock, NULL);
    catalog->state_cache = state_cache_create();
    return catalog;
}

static void empty_shelf(struct shelf *shelf)
{
    text_column_release(&shelf->texts[GROUP_NONE]);
    for (size_t grouping = 0; grouping < GROUP_NONE; grouping++) {
        text_column_release(&shelf->texts[grouping]);
        map_release(&shelf->groups_by_text[grouping]);
        free(shelf->groups[grouping].items);
        shelf->groups[grouping] = (struct ids){0};
    }
}

void catalog_forget(struct catalog *catalog)
{
    for (struct shelf *shelf = catalog->shelves; shelf < catalog->shelves + RANKED_KIND_COUNT; shelf++) {
        pthread_mutex_lock(&shelf->lock);
        empty_shelf(shelf);
        pthread_mutex_unlock(&shelf->lock);
    }
    state_cache_forget(catalog->state_cache);
}

void catalog_destroy(struct catalog *catalog)
{
    catalog_forget(catalog);
    for (size_t kind = 0; kind < RANKED_KIND_COUNT; kind++)
        pthread_mutex_destroy(&catalog->shelves[kind].lock);
    state_cache_destroy(catalog->state_cache);
    free(catalog);
}

struct state_entries database_entries(const struct database *database, enum entry_source source, int64_t when,
                                      struct arena *arena)
{
    return state_cache_entries(database->catalog->state_cache, database->store, source, when,
                               database->layout.build_prefix, arena);
}

/* The result is in `scratch` or `arena`, or is `stored` itself. */
static const char *show(const struct database *database, enum span_kind kind, const char *stored,
                        struct buffer *scratch, struct arena *arena)
{
    if (kind != SPAN_FUNCTION)
        return key_shown(stored, database->layout.build_prefix, arena);
    scratch->count = 0;
    symbol_demangle(stored, scratch);
    return buffer_text(scratch);
}

const char *database_name(const struct database *database, enum span_kind kind, uint32_t id,
                          struct arena *arena)
{
    struct buffer scratch = {0};
    const char *stored = store_name(database->store, kind, id, arena);
    const char *shown = stored ? show(database, kind, stored, &scratch, arena) : "";
    if (scratch.items)
        arena_adopt(arena, scratch.items);
    return shown;
}

struct learning {
    const struct database *database;
    enum span_kind span_kind;
    struct shelf *shelf;
    struct buffer shown, dropped_arguments;
};

static void put_at(struct text_column *column, uint32_t position, struct slice text)
{
    while (column->count < position)
        text_column_add(column, slice_of(""));
    text_column_add(column, text);
}

static void put_in_group(struct shelf *shelf, enum grouping grouping, uint32_t id, struct slice text)
{
    const uint32_t next = (uint32_t)shelf->groups_by_text[grouping].count + 1;
    const uint32_t group =
        map_intern(&shelf->groups_by_text[grouping], digest_of(text.bytes, text.length, 0), next);
    if (group == next)
        put_at(&shelf->texts[grouping], group, text);
    VECTOR_EXTEND(&shelf->groups[grouping], (size_t)id + 1);
    shelf->groups[grouping].items[id] = group;
}

static void learn_name(void *context, uint32_t id, struct slice stored)
{
    struct learning *learning = context;
    struct arena arena = {0};
    const struct slice name =
        slice_of(show(learning->database, learning->span_kind, stored.bytes, &learning->shown, &arena));
    put_at(&learning->shelf->texts[GROUP_NONE], id, name);
    if (learning->span_kind == SPAN_HEADER) {
        put_in_group(learning->shelf, GROUP_DIRECTORY, id, slice_of(path_parent(&arena, name.bytes)));
    } else if (learning->span_kind != SPAN_PASS) {
        struct slice groups[SYMBOL_GROUP_COUNT];
        symbol_groups(name, &learning->dropped_arguments, groups);
        for (enum grouping grouping = 0; grouping < GROUP_NONE; grouping++)
            put_in_group(learning->shelf, grouping, id, groups[grouping]);
    }
    arena_release(&arena);
}

/* Returns it locked. */
static struct shelf *take_shelf(const struct database *database, enum span_kind kind)
{
    struct shelf *shelf = &database->catalog->shelves[kind];
    struct learning learning = {.database = database, .span_kind = kind, .shelf = shelf};
    const int64_t epoch = store_names_epoch(database->store);
    pthread_mutex_lock(&shelf->lock);
    if (shelf->epoch != epoch && !store_failed(database->store)) {
        empty_shelf(shelf);
        shelf->epoch = epoch;
    }
    const uint32_t known = shelf->texts[GROUP_NONE].count;
    store_visit_names(database->store, kind, known ? known - 1 : 0, learn_name, &learning);
    free(learning.shown.items);
    free(learning.dropped_arguments.items);
    return shelf;
}

void database_learn_names(const struct database *database)
{
    for (uint32_t kind = 0; kind < RANKED_KIND_COUNT; kind++)
        pthread_mutex_unlock(&take_shelf(database, kind)->lock);
}

void database_visit_names(const struct database *database, enum span_kind kind, enum grouping grouping,
                          const struct ids *ids, const char *part, text_visitor visit, void *context)
{
    if (grouping != GROUP_NONE || !ids || ids->count > MOST_SINGLE_LOOKUPS) {
        struct shelf *shelf = take_shelf(database, kind);
        text_column_visit(&shelf->texts[grouping], ids, part, visit, context);
        pthread_mutex_unlock(&shelf->lock);
        return;
    }
    struct arena arena = {0};
    for (size_t i = 0; i < ids->count; i++) {
        const char *name = database_name(database, kind, ids->items[i], &arena);
        if (!part || strstr(name, part))
            visit(context, ids->items[i], slice_of(name));
    }
    arena_release(&arena);
}

const uint32_t *database_groups(const struct database *database, enum span_kind kind, enum grouping grouping,
                                struct arena *arena)
{
    const size_t count = (size_t)store_last_name(database->store, kind) + 1;
    uint32_t *groups = arena_alloc(arena, count, sizeof *groups);
    struct shelf *shelf = take_shelf(database, kind);
    const struct ids *known = &shelf->groups[grouping];
    if (known->count)
        memcpy(groups, known->items, (count < known->count ? count : known->count) * sizeof *groups);
    pthread_mutex_unlock(&shelf->lock);
    return groups;
}
