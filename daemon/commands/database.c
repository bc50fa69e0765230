#include "commands/database.h"

#include "base/map.h"
#include "buildtally/file.h"
#include "store/names.h"

#include <assert.h>
#include <pthread.h>

/* Up to this many names come straight from the database, so that a ranking never waits for the cache. */
enum { MOST_SINGLE_LOOKUPS = 1000 };

struct name_cache {
    pthread_mutex_t lock;
    int64_t epoch;
    struct text_column texts[GROUP_NONE + 1]; /* By number; position 0 is unused. */
    struct ids groups[GROUP_NONE];            /* By the name's number. */
    struct map groups_by_text[GROUP_NONE];
};

struct database_cache {
    struct name_cache names[RANKED_KIND_COUNT];
    struct state_cache *state_cache;
};

struct database_cache *database_cache_create(void)
{
    struct database_cache *cache = memory_zeroed(1, sizeof *cache);
    for (size_t kind = 0; kind < RANKED_KIND_COUNT; kind++)
        pthread_mutex_init(&cache->names[kind].lock, NULL);
    cache->state_cache = state_cache_create();
    return cache;
}

static void clear_names(struct name_cache *names)
{
    text_column_release(&names->texts[GROUP_NONE]);
    for (size_t grouping = 0; grouping < GROUP_NONE; grouping++) {
        text_column_release(&names->texts[grouping]);
        map_release(&names->groups_by_text[grouping]);
        free(names->groups[grouping].items);
        names->groups[grouping] = (struct ids){0};
    }
}

void database_cache_clear(struct database_cache *cache)
{
    for (struct name_cache *names = cache->names; names < cache->names + RANKED_KIND_COUNT; names++) {
        pthread_mutex_lock(&names->lock);
        clear_names(names);
        pthread_mutex_unlock(&names->lock);
    }
    state_cache_clear(cache->state_cache);
}

void database_cache_destroy(struct database_cache *cache)
{
    database_cache_clear(cache);
    for (size_t kind = 0; kind < RANKED_KIND_COUNT; kind++)
        pthread_mutex_destroy(&cache->names[kind].lock);
    state_cache_destroy(cache->state_cache);
    free(cache);
}

struct state_entries database_entries(const struct database *database, enum entry_source source, int64_t when,
                                      struct arena *arena)
{
    return state_cache_entries(database->cache->state_cache, database->store, source, when,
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

const char *database_show_name(const struct database *database, enum span_kind kind, const char *stored,
                               struct arena *arena)
{
    struct buffer scratch = {0};
    const char *shown = stored ? show(database, kind, stored, &scratch, arena) : "";
    if (scratch.items)
        arena_adopt(arena, scratch.items);
    return shown;
}

const char *database_name(const struct database *database, enum span_kind kind, uint32_t id,
                          struct arena *arena)
{
    return database_show_name(database, kind, store_name(database->store, kind, id, arena), arena);
}

struct name_loader {
    const struct database *database;
    enum span_kind span_kind;
    struct name_cache *names;
    struct buffer shown, dropped_arguments;
};

static void put_at(struct text_column *column, uint32_t position, struct slice text)
{
    assert(position >= column->count);
    while (column->count < position)
        text_column_add(column, slice_of(""));
    text_column_add(column, text);
}

static void put_in_group(struct name_cache *names, enum grouping grouping, uint32_t id, struct slice text)
{
    const uint32_t next = (uint32_t)names->groups_by_text[grouping].count + 1;
    const uint32_t group =
        map_intern(&names->groups_by_text[grouping], digest_of(text.bytes, text.length, 0), next);
    if (group == next)
        put_at(&names->texts[grouping], group, text);
    VECTOR_EXTEND(&names->groups[grouping], (size_t)id + 1);
    names->groups[grouping].items[id] = group;
}

static void add_name(void *context, uint32_t id, struct slice stored)
{
    struct name_loader *loader = context;
    struct arena arena = {0};
    const struct slice name =
        slice_of(show(loader->database, loader->span_kind, stored.bytes, &loader->shown, &arena));
    put_at(&loader->names->texts[GROUP_NONE], id, name);
    if (loader->span_kind == SPAN_HEADER) {
        put_in_group(loader->names, GROUP_DIRECTORY, id, slice_of(path_parent(&arena, name.bytes)));
    } else if (loader->span_kind != SPAN_PASS) {
        struct slice groups[SYMBOL_GROUP_COUNT];
        symbol_groups(name, &loader->dropped_arguments, groups);
        for (enum grouping grouping = 0; grouping < GROUP_NONE; grouping++)
            put_in_group(loader->names, grouping, id, groups[grouping]);
    }
    arena_release(&arena);
}

/* Locks the cache of one span kind, and adds the names that it lacks. The caller unlocks it. */
static struct name_cache *lock_names(const struct database *database, enum span_kind kind)
{
    assert((int)kind < RANKED_KIND_COUNT);
    struct name_cache *names = &database->cache->names[kind];
    struct name_loader loader = {.database = database, .span_kind = kind, .names = names};
    const int64_t epoch = store_names_epoch(database->store);
    pthread_mutex_lock(&names->lock);
    if (names->epoch != epoch && !store_failed(database->store)) {
        clear_names(names);
        names->epoch = epoch;
    }
    const uint32_t known = names->texts[GROUP_NONE].count;
    store_visit_names(database->store, kind, known ? known - 1 : 0, add_name, &loader);
    free(loader.shown.items);
    free(loader.dropped_arguments.items);
    return names;
}

void database_cache_names(const struct database *database)
{
    for (uint32_t kind = 0; kind < RANKED_KIND_COUNT; kind++)
        pthread_mutex_unlock(&lock_names(database, kind)->lock);
}

bool database_is_gcc(const struct database *database, uint32_t tool, struct arena *arena)
{
    return text_starts(database_name(database, SPAN_OTHER, tool, arena), "gcc");
}

void database_visit_names(const struct database *database, enum span_kind kind, enum grouping grouping,
                          const struct ids *ids, const char *part, text_visitor visit, void *context)
{
    if (grouping != GROUP_NONE || !ids || ids->count > MOST_SINGLE_LOOKUPS) {
        struct name_cache *names = lock_names(database, kind);
        text_column_visit(&names->texts[grouping], ids, part, visit, context);
        pthread_mutex_unlock(&names->lock);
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
    struct name_cache *names = lock_names(database, kind);
    const struct ids *known = &names->groups[grouping];
    if (known->count)
        memcpy(groups, known->items, (count < known->count ? count : known->count) * sizeof *groups);
    pthread_mutex_unlock(&names->lock);
    return groups;
}
