#include "commands/state_cache.h"

#include "base/map.h"
#include "base/roots.h"
#include "buildtally/file.h"

#include <pthread.h>

#define SHARED UINT32_MAX

static bool is_shown(const struct state_entry *entry)
{
    return unit_status_counts(entry->status) || unit_status_is_gap(entry->status);
}

/* Maps a key to its one unit, or to SHARED. */
static void claim(struct map *owners, struct digest key, const struct state_entry *entry)
{
    if (map_intern(owners, key, (uint32_t)entry->unit) != entry->unit)
        map_put(owners, key, SHARED);
}

static struct digest source_key(const struct state_entry *entry)
{
    return digest_pair(entry->source_id, 0);
}

static struct digest target_key(const struct state_entry *entry)
{
    return digest_pair(entry->source_id, digest_optional_text(entry->target).low);
}

/* A unit is named by its source. If units share a source, the target is added; if they share that too, the
 * trace. */
void state_cache_name_entries(struct state_entries *entries, const char *build_prefix, struct arena *arena)
{
    struct map owners = {0};
    struct state_entry *end = VECTOR_END(entries);
    for (const struct state_entry *entry = entries->items; entry < end; entry++)
        if (entry->source && unit_status_counts(entry->status))
            claim(&owners, source_key(entry), entry);
    for (const struct state_entry *entry = entries->items; entry < end; entry++)
        if (is_shown(entry) && map_get(&owners, source_key(entry)) == SHARED)
            claim(&owners, target_key(entry), entry);
    for (struct state_entry *entry = entries->items; entry < end; entry++) {
        entry->name = entry->source ? key_shown(entry->source, build_prefix, arena) : entry->trace;
        if (entry->source && map_get(&owners, source_key(entry)) == SHARED) {
            const bool is_told_by_target = entry->target && map_get(&owners, target_key(entry)) != SHARED;
            entry->name =
                arena_format(arena, "%s (%s)", entry->name, is_told_by_target ? entry->target : entry->trace);
        }
        if (!entry->source && text_ends(entry->trace, LINK_TRACE_EXTENSION))
            entry->name = arena_copy(arena, entry->trace, path_stem(entry->trace).length);
    }
    map_release(&owners);
}

struct state_cache {
    pthread_mutex_t lock;
    int64_t stamp; /* Of the snapshot that it was read from; 0 while it is empty. */
    struct state_entries entries;
    struct buffer texts; /* Which the entries point into. */
};

enum { TEXTS_PER_ENTRY = 6 };

struct entry_texts {
    const char **items[TEXTS_PER_ENTRY];
};

static struct entry_texts texts_of(struct state_entry *entry)
{
    return (struct entry_texts){
        {&entry->trace, &entry->output, &entry->source, &entry->target, &entry->problem, &entry->name}};
}

struct state_cache *state_cache_create(void)
{
    struct state_cache *state_cache = memory_zeroed(1, sizeof *state_cache);
    pthread_mutex_init(&state_cache->lock, NULL);
    return state_cache;
}

void state_cache_clear(struct state_cache *state_cache)
{
    pthread_mutex_lock(&state_cache->lock);
    free(state_cache->entries.items);
    free(state_cache->texts.items);
    state_cache->entries = (struct state_entries){0};
    state_cache->texts = (struct buffer){0};
    state_cache->stamp = 0;
    pthread_mutex_unlock(&state_cache->lock);
}

void state_cache_destroy(struct state_cache *state_cache)
{
    state_cache_clear(state_cache);
    pthread_mutex_destroy(&state_cache->lock);
    free(state_cache);
}

static void copy_in(struct state_cache *state_cache, const struct state_entries *entries)
{
    size_t size = 0;
    for (size_t i = 0; i < entries->count; i++)
        for (size_t j = 0; j < TEXTS_PER_ENTRY; j++)
            size += *texts_of(&entries->items[i]).items[j]
                        ? strlen(*texts_of(&entries->items[i]).items[j]) + 1
                        : 0;
    state_cache->entries.count = state_cache->texts.count = 0;
    VECTOR_RESERVE(&state_cache->texts, size + 1); /* So that it does not move while it is filled. */
    for (size_t i = 0; i < entries->count; i++) {
        VECTOR_PUSH(&state_cache->entries, entries->items[i]);
        const struct entry_texts texts = texts_of(&state_cache->entries.items[i]);
        for (size_t j = 0; j < TEXTS_PER_ENTRY; j++) {
            const char *text = *texts.items[j];
            if (text) {
                *texts.items[j] = state_cache->texts.items + state_cache->texts.count;
                buffer_add(&state_cache->texts, text, strlen(text) + 1);
            }
        }
    }
}

static struct state_entries copy_out(const struct state_cache *state_cache, struct arena *arena)
{
    const size_t count = state_cache->entries.count;
    struct state_entries entries = {
        (void *)arena_copy(arena, state_cache->entries.items, count * sizeof *entries.items), count, count};
    const char *copy = arena_copy(arena, state_cache->texts.items, state_cache->texts.count);
    for (size_t i = 0; i < count; i++) {
        const struct entry_texts texts = texts_of(&entries.items[i]);
        for (size_t j = 0; j < TEXTS_PER_ENTRY; j++)
            *texts.items[j] = *texts.items[j] ? copy + (*texts.items[j] - state_cache->texts.items) : NULL;
    }
    return entries;
}

struct state_entries state_cache_entries(struct state_cache *state_cache, struct store *store,
                                         enum entry_source source, int64_t when, const char *build_prefix,
                                         struct arena *arena)
{
    const int64_t stamp = source == ENTRIES_OF_STATE && when == BUILD_NOW ? store_stamp(store) : 0;
    pthread_mutex_lock(&state_cache->lock);
    const bool is_cached = stamp && stamp == state_cache->stamp;
    struct state_entries entries = is_cached ? copy_out(state_cache, arena) : (struct state_entries){0};
    pthread_mutex_unlock(&state_cache->lock);
    if (is_cached)
        return entries;
    entries = store_entries(store, source, when, arena);
    state_cache_name_entries(&entries, build_prefix, arena);
    if (stamp && !store_failed(store)) {
        pthread_mutex_lock(&state_cache->lock);
        copy_in(state_cache, &entries);
        state_cache->stamp = stamp;
        pthread_mutex_unlock(&state_cache->lock);
    }
    return entries;
}
