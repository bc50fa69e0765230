#include "server/unwatch.h"

#include "buildtally/file.h"
#include "server/choose.h"

/* --delete also accepts a directory that is no longer watched, if it has a history. */
static bool choose_named(struct watches *watches, struct job *job)
{
    const char *path = choose_path(watches, job);
    if (!path)
        return false;
    struct directory *directory = job->request.options[OPTION_DELETE] && watches_has_history(watches, path)
                                      ? watches_add(watches, path)
                                      : watches_find(watches, path);
    if (!directory || !directory->is_watched) {
        error_set(&job->err, ERROR_MISSING, "'%s' is not watched", path);
        return error_hint(&job->err, "'buildtally status' lists those that are");
    }
    VECTOR_PUSH(&job->directories, directory);
    reply_fact(&job->reply, "path", cell_text(path));
    return true;
}

static void choose_missing(const struct watches *watches, struct job *job)
{
    cJSON *paths = cJSON_CreateArray();
    for (size_t i = 0; i < watches->all.count; i++) {
        struct directory *directory = watches->all.items[i];
        if (directory->is_watched && !file_is_directory(directory->path)) {
            VECTOR_PUSH(&job->directories, directory);
            cJSON_AddItemToArray(paths, json_of_text(directory->path));
        }
    }
    reply_fact_json(&job->reply, "paths", paths);
}

static void set_all_watched(const struct job *job, bool is_watched)
{
    for (size_t i = 0; i < job->directories.count; i++)
        job->directories.items[i]->is_watched = is_watched;
}

void unwatch_directories(struct watches *watches, struct job *job)
{
    if (job->request.options[OPTION_MISSING])
        choose_missing(watches, job);
    else if (!choose_named(watches, job))
        return;
    set_all_watched(job, false);
    if (!watches_save(watches, &job->err)) {
        set_all_watched(job, true);
        return;
    }
    for (size_t i = 0; i < job->directories.count; i++)
        reply_say(&job->reply, BLOCK_TEXT, "Stopped watching %s. Its history is %s.",
                  job->directories.items[i]->path, job->request.options[OPTION_DELETE] ? "deleted" : "kept");
    if (!job->directories.count)
        reply_say(&job->reply, BLOCK_NOTE, "all watched directories exist");
}
