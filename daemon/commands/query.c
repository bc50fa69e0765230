#include "commands/query.h"

#include "buildtally/file.h"
#include "commands/text_output.h"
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
    *database = (struct database){store, database_cache_create(), store_layout(store, query->arena),
                                  .exported_path = path};
    VECTOR_PUSH(&query->exported, database);
    return database;
}

bool query_close_exported(struct query *query)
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

FILE *query_open_stream(struct query *query)
{
    return query->stream ? client_stream_open(query->stream) : query_open_output(query);
}

bool query_close_output(struct query *query, FILE *output)
{
    const bool has_failed = ferror(output) != 0;
    return (fclose(output) == 0 && !has_failed) ||
           error_system(query->err, "cannot write '%s'",
                        query->reply->file ? query->reply->file : "the stream");
}
