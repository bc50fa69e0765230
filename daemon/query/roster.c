#include "query/roster.h"

#include "base/map.h"
#include "base/roots.h"
#include "buildtally/file.h"

#include <pthread.h>

#define SHARED UINT32_MAX

static bool is_shown(const struct member *member)
{
    return standing_counts(member->standing) || standing_is_gap(member->standing);
}

/* Maps a key to its one unit, or to SHARED. */
static void claim(struct map *owners, struct digest key, const struct member *member)
{
    if (map_intern(owners, key, (uint32_t)member->unit) != member->unit)
        map_put(owners, key, SHARED);
}

static struct digest source_key(const struct member *member)
{
    return digest_pair(member->source_id, 0);
}

static struct digest target_key(const struct member *member)
{
    return digest_pair(member->source_id, digest_optional_text(member->target).low);
}

/* A unit goes by its source; by its target too where two share that; and by its trace where all else fails.
 */
void roster_name_members(struct members *members, const char *build_prefix, struct arena *arena)
{
    struct map owners = {0};
    struct member *end = VECTOR_END(members);
    for (const struct member *member = members->items; member < end; member++)
        if (member->source && standing_counts(member->standing))
            claim(&owners, source_key(member), member);
    for (const struct member *member = members->items; member < end; member++)
        if (is_shown(member) && map_get(&owners, source_key(member)) == SHARED)
            claim(&owners, target_key(member), member);
    for (struct member *member = members->items; member < end; member++) {
        member->name = member->source ? key_shown(member->source, build_prefix, arena) : member->trace;
        if (member->source && map_get(&owners, source_key(member)) == SHARED) {
            const bool is_told_by_target = member->target && map_get(&owners, target_key(member)) != SHARED;
            member->name = arena_format(arena, "%s (%s)", member->name,
                                        is_told_by_target ? member->target : member->trace);
        }
        if (!member->source && text_ends(member->trace, LINK_TRACE_EXTENSION))
            member->name = arena_copy(arena, member->trace, path_stem(member->trace).length);
    }
    map_release(&owners);
}

struct roster {
    pthread_mutex_t lock;
    int64_t stamp; /* Of the snapshot that it was read from; 0 while it is empty. */
    struct members members;
    struct buffer texts; /* Which the members point into. */
};

enum { TEXTS_PER_MEMBER = 5 };

struct member_texts {
    const char **items[TEXTS_PER_MEMBER];
};

static struct member_texts texts_of(struct member *member)
{
    return (struct member_texts){
        {&member->trace, &member->source, &member->target, &member->problem, &member->name}};
}

struct roster *roster_create(void)
{
    struct roster *roster = memory_zeroed(1, sizeof *roster);
    pthread_mutex_init(&roster->lock, NULL);
    return roster;
}

void roster_forget(struct roster *roster)
{
    pthread_mutex_lock(&roster->lock);
    free(roster->members.items);
    free(roster->texts.items);
    roster->members = (struct members){0};
    roster->texts = (struct buffer){0};
    roster->stamp = 0;
    pthread_mutex_unlock(&roster->lock);
}

void roster_destroy(struct roster *roster)
{
    roster_forget(roster);
    pthread_mutex_destroy(&roster->lock);
    free(roster);
}

static void remember(struct roster *roster, const struct members *members)
{
    size_t size = 0;
    for (size_t i = 0; i < members->count; i++)
        for (size_t j = 0; j < TEXTS_PER_MEMBER; j++)
            size += *texts_of(&members->items[i]).items[j]
                        ? strlen(*texts_of(&members->items[i]).items[j]) + 1
                        : 0;
    roster->members.count = roster->texts.count = 0;
    VECTOR_RESERVE(&roster->texts, size + 1); /* So that it does not move while it is filled. */
    for (size_t i = 0; i < members->count; i++) {
        VECTOR_PUSH(&roster->members, members->items[i]);
        const struct member_texts texts = texts_of(&roster->members.items[i]);
        for (size_t j = 0; j < TEXTS_PER_MEMBER; j++) {
            const char *text = *texts.items[j];
            if (text) {
                *texts.items[j] = roster->texts.items + roster->texts.count;
                buffer_add(&roster->texts, text, strlen(text) + 1);
            }
        }
    }
}

static struct members recall(const struct roster *roster, struct arena *arena)
{
    const size_t count = roster->members.count;
    struct members members = {(void *)arena_copy(arena, roster->members.items, count * sizeof *members.items),
                              count, count};
    const char *copy = arena_copy(arena, roster->texts.items, roster->texts.count);
    for (size_t i = 0; i < count; i++) {
        const struct member_texts texts = texts_of(&members.items[i]);
        for (size_t j = 0; j < TEXTS_PER_MEMBER; j++)
            *texts.items[j] = *texts.items[j] ? copy + (*texts.items[j] - roster->texts.items) : NULL;
    }
    return members;
}

struct members roster_members(struct roster *roster, struct store *store, enum member_source source,
                              int64_t when, const char *build_prefix, struct arena *arena)
{
    const int64_t stamp = source == MEMBERS_OF_STATE && when == BUILD_NOW ? store_stamp(store) : 0;
    pthread_mutex_lock(&roster->lock);
    const bool is_known = stamp && stamp == roster->stamp;
    struct members members = is_known ? recall(roster, arena) : (struct members){0};
    pthread_mutex_unlock(&roster->lock);
    if (is_known)
        return members;
    members = store_members(store, source, when, arena);
    roster_name_members(&members, build_prefix, arena);
    if (stamp && !store_failed(store)) {
        pthread_mutex_lock(&roster->lock);
        remember(roster, &members);
        roster->stamp = stamp;
        pthread_mutex_unlock(&roster->lock);
    }
    return members;
}
