#include "server/watches.h"

#include "base/log.h"
#include "buildtally/file.h"
#include "formats/build_tree.h"
#include "ingest/project/source_root.h"

#include <limits.h>

#define WATCH_LIST "watches.json"

/* Each takes an inotify instance, and all of a user's programs often have only 128 between them. */
enum { MOST_AWAKE = 48 };

static struct directory *find(const struct server *server, const char *path)
{
    for (size_t i = 0; i < server->directories.count; i++)
        if (strcmp(directory_path(server->directories.items[i]), path) == 0)
            return server->directories.items[i];
    return NULL;
}

static struct directory *start(struct server *server, const char *path, const char *checkout)
{
    struct directory *directory = find(server, path);
    if (!directory) {
        directory = directory_create(server, path, checkout);
        VECTOR_PUSH(&server->directories, directory);
    }
    directory_set_watched(directory, true);
    return directory;
}

void watches_resume(struct server *server)
{
    struct buffer text = {0};
    struct error err = {0};
    const char *path = path_join(&server->arena, server->home->state, WATCH_LIST);
    cJSON *list = file_read(path, 0, &text, &err) ? cJSON_Parse(buffer_text(&text)) : NULL;
    if (!list && err.code != ERROR_MISSING)
        log_line("cannot resume the watches: %s", err.code ? err.message : WATCH_LIST " is not JSON");
    const cJSON *entry = NULL;
    cJSON_ArrayForEach (entry, list) {
        const char *directory = json_text_of(entry, "path");
        const bool is_asleep = cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(entry, "asleep"));
        if (directory && directory[0] == '/')
            (is_asleep ? directory_put_to_sleep
                       : directory_poke)(start(server, directory, json_text_of(entry, "source_root")));
    }
    cJSON_Delete(list);
    free(text.items);
}

bool watches_save(struct server *server, struct error *err)
{
    struct arena arena = {0};
    struct buffer text = {0};
    cJSON *list = cJSON_CreateArray();
    for (size_t i = 0; i < server->directories.count; i++) {
        const struct directory *directory = server->directories.items[i];
        if (!directory_is_watched(directory))
            continue;
        cJSON *entry = cJSON_CreateObject();
        cJSON_AddStringToObject(entry, "path", directory_path(directory));
        if (directory_checkout(directory))
            cJSON_AddStringToObject(entry, "source_root", directory_checkout(directory));
        cJSON_AddBoolToObject(entry, "asleep", directory_is_asleep(directory));
        cJSON_AddItemToArray(list, entry);
    }
    json_append(&text, list);
    const bool ok =
        file_replace(path_join(&arena, server->home->state, WATCH_LIST), buffer_slice(&text), err);
    free(text.items);
    arena_release(&arena);
    return ok;
}

static bool has_client(const struct server *server, const struct directory *directory)
{
    for (size_t i = 0; i < server->clients.count; i++) {
        const struct client *client = server->clients.items[i];
        if (client->directories.count && client->directories.items[0] == directory)
            return true;
    }
    return false;
}

static bool outranks(const struct directory *a, const struct directory *b)
{
    const int64_t ranks[][2] = {{!directory_is_missing(a), !directory_is_missing(b)},
                                {directory_last_used_us(a), directory_last_used_us(b)}};
    return compare_pairs(ranks, COUNT_OF(ranks)) > 0;
}

void watches_limit_awake(struct server *server)
{
    struct directory *worst_awake = NULL;
    struct directory *best_asleep = NULL;
    size_t awake = 0;
    for (size_t i = 0; i < server->directories.count; i++) {
        struct directory *directory = server->directories.items[i];
        if (!directory_is_watched(directory))
            continue;
        awake += !directory_is_asleep(directory);
        if (directory_is_asleep(directory) && (!best_asleep || outranks(directory, best_asleep)))
            best_asleep = directory;
        if (!directory_is_asleep(directory) && (!worst_awake || outranks(worst_awake, directory)) &&
            !has_client(server, directory))
            worst_awake = directory;
    }
    /* One that wakes scans its directory, which brings us here again to restore the limit. */
    const bool has_place = awake < MOST_AWAKE || (worst_awake && directory_is_missing(worst_awake));
    struct error err = {0};
    if (awake > MOST_AWAKE && worst_awake)
        directory_put_to_sleep(worst_awake);
    else if (has_place && best_asleep && !directory_is_missing(best_asleep))
        directory_wake(best_asleep);
    else
        return;
    if (!watches_save(server, &err))
        log_line("%s", err.message);
}

static bool is_plainly_build_directory(const char *path, struct arena *arena)
{
    static const char *const marks[] = {CMAKE_CACHE, NINJA_MANIFEST, NINJA_LOG, "meson-info"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (file_exists(path_join(arena, path, marks[i])))
            return true;
    /* Sources often hold a link to the compile database of a build elsewhere. */
    struct stat status;
    return lstat(path_join(arena, path, COMPILE_DB), &status) == 0 && S_ISREG(status.st_mode);
}

/* Where a request that names no directory comes from. */
struct origin {
    const char *cwd;
    const char *repository; /* The one that holds `cwd`, or NULL. */
    const char *guess;      /* `.` or `./build`, if it is plainly a build directory; else NULL. */
};

static bool is_strictly_below(const char *directory, const char *path)
{
    return path && path_below(directory, path) && *path_below(directory, path);
}

/* Whether it is no build directory itself, but a folder of projects that someone once asked about. */
static bool holds_projects(struct client *client, const struct directory *directory,
                           const struct origin *origin)
{
    const struct server *server = client->server;
    const char *path = directory_path(directory);
    const char *checkout = directory_checkout(directory);
    if (!path_below(path, origin->cwd) || is_plainly_build_directory(path, &client->arena))
        return false;
    for (size_t i = 0; i < server->directories.count; i++)
        if (directory_is_watched(server->directories.items[i]) &&
            !directory_is_missing(server->directories.items[i]) &&
            is_strictly_below(path, directory_path(server->directories.items[i])))
            return true;
    return (!checkout || path_below(path, checkout)) &&
           (is_strictly_below(path, origin->guess) || is_strictly_below(path, origin->repository));
}

/* How well a directory fits, from none at all to holding the working directory. Deeper paths fit better. */
enum {
    FIT_NONE,
    FIT_PROJECTS,
    FIT_UNCONFIGURED,
    FIT_SOURCE_ROOT,
    FIT_HOLDS_CWD = FIT_SOURCE_ROOT + PATH_MAX
};

static size_t fit_of(struct client *client, const struct directory *directory, const struct origin *origin)
{
    const char *path = directory_path(directory);
    const char *checkout = directory_checkout(directory);
    if (!directory_is_watched(directory))
        return FIT_NONE;
    if (holds_projects(client, directory, origin))
        return text_same(path, origin->cwd) && !origin->guess ? FIT_PROJECTS : FIT_NONE;
    if (path_below(path, origin->cwd))
        return FIT_HOLDS_CWD + strlen(path);
    /* A repository with a build of its own, such as a worktree, is no part of the project around it. */
    if (checkout && path_below(checkout, origin->cwd))
        return origin->guess && is_strictly_below(checkout, origin->repository)
                   ? FIT_NONE
                   : FIT_SOURCE_ROOT + strlen(checkout);
    /* One that is not configured yet has no source root, but mostly lies just inside it. */
    const char *inside = checkout ? NULL : path_below(origin->cwd, path);
    return inside && strchr(inside, '/') == strrchr(inside, '/') ? FIT_UNCONFIGURED : FIT_NONE;
}

/* A directory that is asleep has not seen its latest builds. */
static int64_t last_built_us(const struct directory *directory, struct arena *arena)
{
    struct stat status = {0};
    if (directory_is_asleep(directory))
        (void)file_signature(path_join(arena, directory_path(directory), NINJA_LOG), &status);
    return max_i64(directory_last_built_us(directory), file_mtime_ns(&status) / 1000);
}

static struct directory *find_by_cwd(struct client *client, const struct origin *origin)
{
    const struct server *server = client->server;
    struct directory *best = NULL;
    size_t best_fit = FIT_NONE;
    size_t rivals = 0;
    for (size_t i = 0; i < server->directories.count; i++) {
        struct directory *directory = server->directories.items[i];
        const size_t fit = fit_of(client, directory, origin);
        if (fit == FIT_NONE || fit < best_fit)
            continue;
        rivals = fit == best_fit ? rivals + 1 : 0;
        if (!rivals || last_built_us(directory, &client->arena) > last_built_us(best, &client->arena))
            best = directory;
        best_fit = fit;
    }
    if (rivals)
        reply_say(&client->reply, BLOCK_NOTE,
                  "this is '%s', the last one built of %zu build directories here; -C DIR picks another",
                  directory_path(best), rivals + 1);
    return best;
}

/* The path that the request means, or NULL. */
static const char *meant_path(struct client *client)
{
    const struct request *request = &client->request;
    const bool takes_directory = request->command == COMMAND_WATCH || request->command == COMMAND_UNWATCH;
    const char *named = takes_directory && request->argument_count ? request->arguments[0]
                                                                   : request->options[OPTION_DIRECTORY];
    if (named)
        return request_path(request, named, &client->arena);
    const char *cwd = request_path(request, ".", &client->arena);
    const char *guess = is_plainly_build_directory(cwd, &client->arena)
                            ? cwd
                            : request_path(request, "build", &client->arena);
    const struct origin origin = {cwd, source_root_repository(cwd, &client->arena),
                                  is_plainly_build_directory(guess, &client->arena) ? guess : NULL};
    const struct directory *known = find_by_cwd(client, &origin);
    if (known || origin.guess)
        return known ? directory_path(known) : origin.guess;
    error_set(&client->err, ERROR_MISSING, "no build directory is known for '%s'", cwd);
    error_hint(&client->err, "name it once with 'buildtally watch DIR', or give -C DIR");
    return NULL;
}

static bool can_watch(struct client *client, const char *path)
{
    const enum command_id command = client->request.command;
    if (file_exists(path))
        return file_is_directory(path) ||
               error_set(&client->err, ERROR_USAGE, "'%s' is not a directory", path);
    if (command == COMMAND_WATCH || command == COMMAND_RUN ||
        file_exists(directory_database_path(client->server, path, &client->arena)))
        return true;
    error_set(&client->err, ERROR_MISSING, "the directory '%s' does not exist", path);
    return error_hint(&client->err, "to wait for it to be made, run: buildtally watch DIR");
}

struct directory *watches_choose(struct client *client)
{
    struct server *server = client->server;
    const char *path = meant_path(client);
    struct directory *directory = path ? find(server, path) : NULL;
    if (!path || (directory && directory_is_watched(directory)))
        return directory;
    if (!can_watch(client, path))
        return NULL;
    directory = start(server, path, NULL);
    if (watches_save(server, &client->err))
        return directory;
    directory_set_watched(directory, false);
    return NULL;
}

/* With --delete, one that is no longer watched will do, if it has a history. */
static bool choose_named(struct client *client)
{
    struct server *server = client->server;
    const char *path = meant_path(client);
    if (!path)
        return false;
    struct directory *directory = find(server, path);
    if (client->request.options[OPTION_DELETE] &&
        file_exists(directory_database_path(server, path, &client->arena)))
        directory = start(server, path, NULL);
    if (!directory || !directory_is_watched(directory)) {
        error_set(&client->err, ERROR_MISSING, "'%s' is not watched", path);
        return error_hint(&client->err, "'buildtally status' lists those that are");
    }
    VECTOR_PUSH(&client->directories, directory);
    reply_fact(&client->reply, "path", cell_text(path));
    return true;
}

static void choose_missing(struct client *client)
{
    const struct server *server = client->server;
    cJSON *paths = cJSON_CreateArray();
    for (size_t i = 0; i < server->directories.count; i++) {
        struct directory *directory = server->directories.items[i];
        if (directory_is_watched(directory) && !file_is_directory(directory_path(directory))) {
            VECTOR_PUSH(&client->directories, directory);
            cJSON_AddItemToArray(paths, json_of_text(directory_path(directory)));
        }
    }
    reply_fact_json(&client->reply, "paths", paths);
}

static void set_all_watched(struct client *client, bool is_watched)
{
    for (size_t i = 0; i < client->directories.count; i++)
        directory_set_watched(client->directories.items[i], is_watched);
}

bool watches_remove(struct client *client)
{
    if (client->request.options[OPTION_MISSING])
        choose_missing(client);
    else if (!choose_named(client))
        return false;
    set_all_watched(client, false);
    if (!watches_save(client->server, &client->err)) {
        set_all_watched(client, true);
        return false;
    }
    for (size_t i = 0; i < client->directories.count; i++)
        reply_say(&client->reply, BLOCK_TEXT, "Stopped watching %s. Its history is %s.",
                  directory_path(client->directories.items[i]),
                  client->request.options[OPTION_DELETE] ? "deleted" : "kept");
    if (!client->directories.count)
        reply_say(&client->reply, BLOCK_NOTE, "all watched directories exist");
    return true;
}
