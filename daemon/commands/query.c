#include "commands/query.h"

#include "buildtally/file.h"
#include "commands/handlers.h"
#include "commands/revision.h"
#include "commands/text_output.h"
#include "store/builds.h"
#include "store/export.h"

#include <fcntl.h>
#include <unistd.h>

enum { OUTPUT_BUFFER_BYTES = 256 << 10 };

struct database *query_open_exported(struct query *query, const char *path)
{
    for (size_t i = 0; i < query->exported.count; i++)
        if (strcmp(query->exported.items[i]->exported_path, path) == 0)
            return query->exported.items[i];
    struct store *store =
        store_open(request_path(query->request, path, query->arena), STORE_EXPORTED, query->err);
    if (!store) {
        /* Only the daemon's own databases are set aside. */
        if (query->err->code == ERROR_DAMAGED_DATABASE)
            query->err->code = ERROR_BAD_INPUT;
        if (!query->err->hint[0])
            error_hint(query->err, "such a file is made by: buildtally export db -o FILE");
        return NULL;
    }
    store_cancel_on(store, query->cancelled);
    store_read_home_as(store, query_home(query));
    store_begin(store);
    struct database *database = arena_alloc(query->arena, 1, sizeof *database);
    *database = (struct database){store, database_cache_create(), store_layout(store, query->arena), path};
    VECTOR_PUSH(&query->exported, database);
    return database;
}

static bool close_exported(struct query *query)
{
    bool ok = true;
    for (size_t i = 0; i < query->exported.count; i++) {
        struct database *database = query->exported.items[i];
        if (!store_end(database->store, query->err)) {
            query->err->code =
                query->err->code == ERROR_DAMAGED_DATABASE ? ERROR_BAD_INPUT : query->err->code;
            ok = false;
        }
        store_close(database->store);
        database_cache_destroy(database->cache);
    }
    free(query->exported.items);
    return ok;
}

/* Such a command has waited for builds to find their commits, so one that has not looked means that git
 * failed. */
static void note_unidentified_builds(struct query *query)
{
    if (!(commands[query->request->command].flags & COMMAND_HISTORY) &&
        query->request->command != COMMAND_RUN)
        return;
    const struct build latest = store_latest_build(query->database->store, BUILD_NOW, query->arena);
    const char *problem = latest.stage == BUILD_RECORDED ? revision_git_problem(query) : NULL;
    if (problem)
        reply_say(query->reply, BLOCK_NOTE, "builds have no commit yet: %s", problem);
}

bool query_with_snapshot(struct query *query, query_handler handler)
{
    struct readers *readers = query->directories[0].readers;
    struct database database;
    if (!readers_borrow(readers, &database, query->cancelled, query->arena, query->err))
        return false;
    query->database = &database;
    note_unidentified_builds(query);
    const bool ok = handler(query);
    query->database = NULL;
    return readers_return(readers, &database, query->request->command != COMMAND_SQL, query->err) && ok;
}

bool query_answer(struct query *query)
{
    const struct command *command = &commands[query->request->command];
    const query_handler handler = query_handlers[query->request->command];
    bool ok = false;
    query->is_shared =
        query->request->command == COMMAND_REPORT || text_same(query_option(query, OPTION_FORMAT), "md");
    if (!handler)
        error_set(query->err, ERROR_USAGE, "the daemon does not answer '%s'", command->name);
    else if (query_option(query, OPTION_DB))
        ok = (query->database = query_open_exported(query, query_option(query, OPTION_DB))) && handler(query);
    else if ((command->flags & COMMAND_SYNC) && !query->ingest)
        ok = query_with_snapshot(query, handler);
    else
        ok = handler(query);
    return close_exported(query) && ok;
}

const char *query_output_path(struct query *query)
{
    char *path = arena_format(query->arena, "%s/XXXXXX", query->temp_directory);
    if (!file_make_directories(query->temp_directory, query->err))
        return NULL;
    const int fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0 || close(fd) != 0) {
        error_system(query->err, "cannot create a file in '%s'", query->temp_directory);
        return NULL;
    }
    return query->reply->file = path;
}

FILE *query_open_output(struct query *query)
{
    const char *path = query_output_path(query);
    FILE *output = path ? text_output_open(path, query_home(query)) : NULL;
    if (output)
        (void)setvbuf(output, arena_alloc(query->arena, OUTPUT_BUFFER_BYTES, 1), _IOFBF, OUTPUT_BUFFER_BYTES);
    else if (path)
        error_system(query->err, "cannot write '%s'", path);
    return output;
}

bool query_close_output(struct query *query, FILE *output)
{
    const bool has_failed = ferror(output) != 0;
    return (fclose(output) == 0 && !has_failed) ||
           error_system(query->err, "cannot write '%s'", query->reply->file);
}

int64_t query_limit(const struct query *query, int64_t otherwise)
{
    const int64_t limit = request_count(query->request, OPTION_LIMIT, otherwise);
    return limit ? min_i64(limit, INT32_MAX) : INT32_MAX;
}
