#include "server/choose.h"

#include "buildtally/file.h"
#include "commands/history/run.h"
#include "formats/build_tree.h"
#include "ingest/project/source_root.h"

#include <limits.h>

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

/* What is known about the working directory of a request that names no build directory. */
struct origin {
    const char *cwd;
    const char *repository; /* The one that holds `cwd`, or NULL. */
    const char *guess;      /* `.` or `./build`, if it is plainly a build directory; else NULL. */
};

static bool is_strictly_below(const char *directory, const char *path)
{
    return path && path_below(directory, path) && *path_below(directory, path);
}

/* Whether a watched directory is not a build directory at all, but a folder that contains projects. */
static bool holds_projects(const struct watches *watches, struct job *job, const struct directory *directory,
                           const struct origin *origin)
{
    const char *path = directory->path;
    const char *checkout = directory->checkout;
    if (!path_below(path, origin->cwd) || is_plainly_build_directory(path, &job->arena))
        return false;
    for (size_t i = 0; i < watches->all.count; i++)
        if (watches->all.items[i]->is_watched && !watches->all.items[i]->is_missing &&
            is_strictly_below(path, watches->all.items[i]->path))
            return true;
    return (!checkout || path_below(path, checkout)) &&
           (is_strictly_below(path, origin->guess) || is_strictly_below(path, origin->repository));
}

/* How well a directory fits a request's origin, worst first. The last two add a path's length, so that deeper
 * paths fit better. */
enum { FIT_NONE, FIT_PROJECTS, FIT_UNCONFIGURED, FIT_SOURCE_ROOT };
enum { FIT_HOLDS_CWD = FIT_SOURCE_ROOT + PATH_MAX };

static size_t fit_of(const struct watches *watches, struct job *job, const struct directory *directory,
                     const struct origin *origin)
{
    const char *path = directory->path;
    const char *checkout = directory->checkout;
    if (!directory->is_watched)
        return FIT_NONE;
    if (holds_projects(watches, job, directory, origin))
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
    if (directory->is_asleep)
        (void)file_signature(path_join(arena, directory->path, NINJA_LOG), &status);
    return max_i64(directory->last_built_us, file_mtime_ns(&status) / 1000);
}

static struct directory *find_by_cwd(const struct watches *watches, struct job *job,
                                     const struct origin *origin)
{
    struct directory *best = NULL;
    size_t best_fit = FIT_NONE;
    size_t ties = 0;
    for (size_t i = 0; i < watches->all.count; i++) {
        struct directory *directory = watches->all.items[i];
        const size_t fit = fit_of(watches, job, directory, origin);
        if (fit == FIT_NONE || fit < best_fit)
            continue;
        ties = fit == best_fit ? ties + 1 : 0;
        if (!ties || last_built_us(directory, &job->arena) > last_built_us(best, &job->arena))
            best = directory;
        best_fit = fit;
    }
    if (ties)
        reply_say(&job->reply, BLOCK_NOTE,
                  "this is '%s', the last one built of %zu build directories here; -C DIR picks another",
                  best->path, ties + 1);
    return best;
}

const char *choose_path(const struct watches *watches, struct job *job)
{
    const struct request *request = &job->request;
    const bool takes_directory = request->command == COMMAND_WATCH || request->command == COMMAND_UNWATCH;
    const char *named = takes_directory && request->argument_count ? request->arguments[0]
                                                                   : request->options[OPTION_DIRECTORY];
    if (request->command == COMMAND_RUN)
        named = run_named_directory(request, &job->arena);
    if (named)
        return request_path(request, named, &job->arena);
    const char *cwd = request_path(request, ".", &job->arena);
    const char *guess =
        is_plainly_build_directory(cwd, &job->arena) ? cwd : request_path(request, "build", &job->arena);
    const struct origin origin = {cwd, source_root_repository(cwd, &job->arena),
                                  is_plainly_build_directory(guess, &job->arena) ? guess : NULL};
    const struct directory *known = find_by_cwd(watches, job, &origin);
    if (known || origin.guess)
        return known ? known->path : origin.guess;
    /* A plain make or a script builds where it is run. */
    if (request->command == COMMAND_RUN)
        return cwd;
    error_set(&job->err, ERROR_MISSING, "no build directory is known for '%s'", cwd);
    error_hint(&job->err, "name it once with 'buildtally watch DIR', or give -C DIR");
    return NULL;
}

static bool can_watch(const struct watches *watches, struct job *job, const char *path)
{
    const enum command_id command = job->request.command;
    if (file_exists(path))
        return file_is_directory(path) || error_set(&job->err, ERROR_USAGE, "'%s' is not a directory", path);
    if (command == COMMAND_WATCH || command == COMMAND_RUN || watches_has_history(watches, path))
        return true;
    error_set(&job->err, ERROR_MISSING, "the directory '%s' does not exist", path);
    return error_hint(&job->err, "to wait for it to be made, run: buildtally watch DIR");
}

/* As when a script was run first, and now the build tool is run by hand. */
static void note_enclosing_history(const struct watches *watches, struct job *job, const char *path)
{
    for (size_t i = 0; i < watches->all.count; i++) {
        const struct directory *outer = watches->all.items[i];
        if (outer->is_watched && is_strictly_below(outer->path, path))
            reply_say(&job->reply, BLOCK_NOTE,
                      "this starts a new history for '%s'; to go on with that of the directory around it, "
                      "give -C %s",
                      path, text_for_shell(outer->path, &job->arena));
    }
}

static struct directory *choose_and_watch(struct watches *watches, struct job *job)
{
    const char *path = choose_path(watches, job);
    struct directory *directory = path ? watches_find(watches, path) : NULL;
    if (!path || (directory && directory->is_watched))
        return directory;
    if (!can_watch(watches, job, path))
        return NULL;
    if (job_is(job, COMMAND_RUN) && !watches_has_history(watches, path))
        note_enclosing_history(watches, job, path);
    directory = watches_add(watches, path);
    directory->is_watched = watches_save(watches, &job->err);
    return directory->is_watched ? directory : NULL;
}

void choose_directories(struct watches *watches, struct job *job)
{
    const struct request *request = &job->request;
    const bool is_status = job_is(job, COMMAND_STATUS);
    struct directory *directory = NULL;
    if (is_status && !request->options[OPTION_DIRECTORY]) {
        for (size_t i = 0; i < watches->all.count; i++)
            if (watches->all.items[i]->is_watched)
                VECTOR_PUSH(&job->directories, watches->all.items[i]);
    } else if (job_is(job, COMMAND_RUN) && job->open_run) {
        directory = job->open_run;
    } else if ((is_status || (commands[request->command].flags & COMMAND_SYNC)) &&
               !request->options[OPTION_DB]) {
        directory = choose_and_watch(watches, job);
    }
    if (directory)
        VECTOR_PUSH(&job->directories, directory);
}
