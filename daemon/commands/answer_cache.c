#include "commands/answer_cache.h"

#include "buildtally/file.h"
#include "buildtally/format.h"
#include "buildtally/refuted.h"
#include "ingest/file_times.h"
#include "ingest/project/compile_commands.h"
#include "ingest/project/source_root.h"
#include "store/builds.h"
#include "store/versions.h"

#include <pthread.h>

enum { LEAST_UNITS = 200, MOST_ANSWERS = 8, MOST_ANSWER_BYTES = 4 << 20 };
/* Advice also rests on what is not looked at here: system headers, and which commits count as recent. */
enum { LIFETIME_US = 300 * SECOND_US };

struct answer {
    uint64_t key;
    int64_t made_us;     /* On the steady clock. */
    struct buffer reply; /* Encoded. */
};

struct answer_cache {
    pthread_mutex_t lock;
    int64_t stamp; /* Of the snapshot that the rest belongs to. */
    struct file_times files;
    struct arena keys;
    struct answer answers[MOST_ANSWERS];
    size_t added;
};

struct answer_cache *answer_cache_create(void)
{
    struct answer_cache *cache = memory_zeroed(1, sizeof *cache);
    pthread_mutex_init(&cache->lock, NULL);
    return cache;
}

static void forget(struct answer_cache *cache)
{
    for (struct answer *answer = cache->answers; answer < cache->answers + MOST_ANSWERS; answer++) {
        free(answer->reply.items);
        *answer = (struct answer){0};
    }
    free(cache->files.items);
    cache->files = (struct file_times){0};
    arena_release(&cache->keys);
    cache->stamp = 0;
}

void answer_cache_clear(struct answer_cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    forget(cache);
    pthread_mutex_unlock(&cache->lock);
}

void answer_cache_destroy(struct answer_cache *cache)
{
    forget(cache);
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}

/* A state that git or the clock names may be another each time. A note from the sync is given only once. */
static bool may_keep(struct query *query)
{
    const enum command_id command = query->request->command;
    return (command == COMMAND_SHOW || command == COMMAND_INCLUDES || command == COMMAND_ADVISE) &&
           !query_option(query, OPTION_AT) && !query_option(query, OPTION_BUILD) &&
           !query_option(query, OPTION_SINCE) && !query->reply->blocks.count &&
           store_latest_build(query->database->store, BUILD_NOW, query->arena).units >= LEAST_UNITS;
}

static void add_file(void *context, uint32_t id, int64_t hash, const char *key)
{
    (void)id, (void)hash;
    struct answer_cache *cache = context;
    VECTOR_PUSH(&cache->files, (struct file_time){.key = arena_string(&cache->keys, key)});
}

static void follow_snapshot(struct answer_cache *cache, struct store *store)
{
    const int64_t stamp = store_stamp(store);
    if (stamp == cache->stamp)
        return;
    forget(cache);
    store_visit_versions_in_use(store, add_file, cache);
    cache->stamp = store_failed(store) ? 0 : stamp;
}

/* A digest of the request, and of all on disk that the answer may rest on. */
static uint64_t key_of(struct answer_cache *cache, struct query *query)
{
    const struct roots *roots = &query->database->layout.roots;
    const int64_t signatures[] = {cache->stamp, compile_commands_signature(roots->build),
                                  refuted_signature(roots->checkout),
                                  source_root_reflog_written_us(roots->checkout)};
    struct buffer facts = {0};
    request_encode(query->request, &facts);
    buffer_add(&facts, signatures, sizeof signatures);
    file_times_read(&cache->files, roots);
    for (const struct file_time *file = cache->files.items; file < VECTOR_END(&cache->files); file++)
        buffer_add(&facts, &file->written_ns, sizeof file->written_ns);
    const uint64_t key = digest_of(facts.items, facts.count, 0).low;
    free(facts.items);
    return key;
}

static bool recall(struct answer_cache *cache, uint64_t key, struct reply *reply)
{
    enum message_kind kind = MESSAGE_REPLY;
    struct progress progress;
    struct error ignored; /* The answer is then worked out anew. */
    for (struct answer *answer = cache->answers; answer < cache->answers + MOST_ANSWERS; answer++)
        if (answer->reply.count && answer->key == key && clock_steady_us() - answer->made_us < LIFETIME_US)
            return reply_decode(buffer_text(&answer->reply), &kind, reply, &progress, &ignored);
    return false;
}

static void keep(struct answer_cache *cache, uint64_t key, const struct reply *reply)
{
    struct answer answer = {key, .made_us = clock_steady_us()};
    reply_encode(reply, &answer.reply);
    if (answer.reply.count > MOST_ANSWER_BYTES) {
        free(answer.reply.items);
        return;
    }
    pthread_mutex_lock(&cache->lock);
    struct answer *oldest = &cache->answers[cache->added++ % MOST_ANSWERS];
    free(oldest->reply.items);
    *oldest = answer;
    pthread_mutex_unlock(&cache->lock);
}

bool answer_cache_answer(struct answer_cache *cache, struct query *query, query_handler handler)
{
    if (!may_keep(query))
        return handler(query);
    pthread_mutex_lock(&cache->lock);
    follow_snapshot(cache, query->database->store);
    const uint64_t key = key_of(cache, query);
    const bool is_known = recall(cache, key, query->reply);
    pthread_mutex_unlock(&cache->lock);
    if (is_known)
        return true;
    const bool ok = handler(query);
    if (ok && !store_failed(query->database->store) && !atomic_load(query->cancelled))
        keep(cache, key, query->reply);
    return ok;
}
