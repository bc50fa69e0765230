#include "server/watches.h"

#include "base/log.h"
#include "buildtally/file.h"

#define WATCH_LIST "watches.json"

/* Each takes an inotify instance, and all of a user's programs often have only 128 between them. */
enum { MOST_AWAKE = 48 };

struct directory *watches_find(const struct watches *watches, const char *path)
{
    for (size_t i = 0; i < watches->all.count; i++)
        if (strcmp(watches->all.items[i]->path, path) == 0)
            return watches->all.items[i];
    return NULL;
}

struct directory *watches_add(struct watches *watches, const char *path)
{
    struct directory *directory = watches_find(watches, path);
    if (!directory) {
        directory = directory_create(&watches->host, path);
        VECTOR_PUSH(&watches->all, directory);
    }
    directory->is_watched = true;
    return directory;
}

bool watches_has_history(const struct watches *watches, const char *path)
{
    struct arena arena = {0};
    const bool exists = file_exists(directory_database_path(&watches->host, path, &arena));
    arena_release(&arena);
    return exists;
}

bool watches_save(const struct watches *watches, struct error *err)
{
    struct arena arena = {0};
    struct buffer text = {0};
    cJSON *list = cJSON_CreateArray();
    for (size_t i = 0; i < watches->all.count; i++) {
        const struct directory *directory = watches->all.items[i];
        if (!directory->is_watched)
            continue;
        cJSON *entry = cJSON_CreateObject();
        cJSON_AddStringToObject(entry, "path", directory->path);
        if (directory->checkout)
            cJSON_AddStringToObject(entry, "source_root", directory->checkout);
        cJSON_AddBoolToObject(entry, "asleep", directory->is_asleep);
        cJSON_AddItemToArray(list, entry);
    }
    json_append(&text, list);
    const bool ok =
        file_replace(path_join(&arena, watches->host.state_directory, WATCH_LIST), buffer_slice(&text), err);
    free(text.items);
    arena_release(&arena);
    return ok;
}

static void save_or_log(void *watches)
{
    struct error err = {0};
    if (!watches_save(watches, &err))
        log_line("%s", err.message);
}

/* For staying awake: those that exist come first, and then those that were used last. */
static bool outranks(const struct directory *a, const struct directory *b)
{
    const int64_t ranks[][2] = {
        {!a->is_missing, !b->is_missing},
        {max_i64(a->last_built_us, a->woken_us), max_i64(b->last_built_us, b->woken_us)}};
    return compare_pairs(ranks, COUNT_OF(ranks)) > 0;
}

/* Wakes one directory or puts one to sleep. The sync that follows calls this again if more is to be done. */
static void limit_awake(void *context)
{
    struct watches *watches = context;
    struct directory *worst_awake = NULL;
    struct directory *best_asleep = NULL;
    size_t awake = 0;
    for (size_t i = 0; i < watches->all.count; i++) {
        struct directory *directory = watches->all.items[i];
        if (!directory->is_watched)
            continue;
        awake += !directory->is_asleep;
        if (directory->is_asleep && (!best_asleep || outranks(directory, best_asleep)))
            best_asleep = directory;
        if (!directory->is_asleep && !directory->user_count &&
            (!worst_awake || outranks(worst_awake, directory)))
            worst_awake = directory;
    }
    const bool has_room = awake < MOST_AWAKE || (worst_awake && worst_awake->is_missing);
    if (awake > MOST_AWAKE && worst_awake)
        directory_set_asleep(worst_awake, true);
    else if (has_room && best_asleep && !best_asleep->is_missing)
        directory_set_asleep(best_asleep, false);
    else
        return;
    save_or_log(watches);
}

void watches_open(struct watches *watches, uv_loop_t *loop, const char *state_directory)
{
    *watches = (struct watches){.host = {loop, state_directory, save_or_log, limit_awake, watches}};
    struct arena arena = {0};
    struct buffer text = {0};
    struct error err = {0};
    const bool is_read = file_read(path_join(&arena, state_directory, WATCH_LIST), 0, &text, &err);
    cJSON *list = is_read ? cJSON_Parse(buffer_text(&text)) : NULL;
    if (!list && err.code != ERROR_MISSING)
        log_line("cannot resume the watches: %s", err.code ? err.message : WATCH_LIST " is not JSON");
    const cJSON *entry = NULL;
    cJSON_ArrayForEach (entry, list) {
        const char *path = json_text_of(entry, "path");
        if (!path || path[0] != '/')
            continue;
        struct directory *directory = watches_add(watches, path);
        text_replace(&directory->checkout, json_text_of(entry, "source_root"));
        directory_set_asleep(directory, cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(entry, "asleep")));
    }
    cJSON_Delete(list);
    free(text.items);
    arena_release(&arena);
}
