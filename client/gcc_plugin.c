/* The cache of built plugins. Each has a directory, named after all that it was made from. */
#include "gcc_plugin.h"

#include "buildtally/file.h"
#include "buildtally/home.h"
#include "driver.h"
#include "gcc_plugin_build.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Long enough for one build not to try again for each unit, while a passing cause, such as a full disk,
 * still heals. */
enum { FAILURE_KEPT_S = 3600 };

/* GCC takes the plugin's name, which its arguments bear, from the file's. */
static const char plugin_name[] = "buildtally.so";

/* Fills `paths` with the files of `directory`, in order. False, with errno set, if it cannot be read. */
static bool list_files(const char *directory, struct strings *paths, struct arena *arena)
{
    DIR *listing = opendir(directory);
    if (!listing)
        return false;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (entry->d_name[0] != '.')
            VECTOR_PUSH(paths, path_join(arena, directory, entry->d_name));
    (void)closedir(listing);
    strings_sort(paths);
    arena_adopt(arena, paths->items);
    return true;
}

static bool find_sources(struct strings *sources, struct arena *arena, struct error *err)
{
    const char *prefix = path_parent(arena, path_parent(arena, path_resolve(arena, "/proc/self/exe")));
    const char *directory = path_join(arena, prefix, "share/buildtally/plugin");
    return list_files(directory, sources, arena) ||
           error_system(err, "cannot read the plugin's source in '%s'", directory);
}

/* The compiler counts by the status of its files, and the plugin's source, which is small, by its text. */
static const char *find_entry(const struct gcc *gcc, const struct strings *sources, struct arena *arena,
                              struct error *err)
{
    const char *cache = home_find_cache(arena, err);
    struct stat status;
    const int64_t signatures[] = {file_signature(gcc->proper, &status),
                                  file_signature(path_join(arena, gcc->headers, "gcc-plugin.h"), &status)};
    struct buffer inputs = {0};
    buffer_add(&inputs, signatures, sizeof signatures);
    buffer_add_text(&inputs, BUILDTALLY_VERSION);
    bool ok = cache != NULL;
    for (size_t i = 0; ok && i < sources->count; i++)
        ok = file_read(sources->items[i], 0, &inputs, err);
    const uint64_t key = XXH3_64bits(inputs.items, inputs.count);
    free(inputs.items);
    return ok ? arena_format(arena, "%s/gcc-plugin/%016" PRIx64, cache, key) : NULL;
}

static bool hint_at_retry(const char *record, struct error *err)
{
    return error_hint(err, "it is tried again in an hour, or once you delete '%s'", record);
}

/* Fails with the reason in `record`, if that is recent. */
static bool has_not_failed(const char *record, struct error *err)
{
    struct stat status;
    struct buffer reason = {0};
    struct error unreadable = {0};
    const bool has_failed = stat(record, &status) == 0 &&
                            llabs(time(NULL) - status.st_mtime) < FAILURE_KEPT_S &&
                            file_read(record, 0, &reason, &unreadable);
    if (has_failed) {
        error_set(err, ERROR_SYSTEM, "%s", buffer_text(&reason));
        hint_at_retry(record, err);
    }
    free(reason.items);
    return !has_failed;
}

static bool remember_failure(const char *record, struct error *err)
{
    struct error unwritable = {0};
    return file_replace(record, slice_of(err->message), &unwritable) && hint_at_retry(record, err);
}

/* Half a plugin, as after a power cut, would fail every compile. */
static bool publish(const char *built, const char *plugin, struct error *err)
{
    struct stat status;
    const int fd = file_open(built, &status, err);
    if (fd < 0)
        return false;
    const bool ok =
        (fsync(fd) == 0 && rename(built, plugin) == 0) || error_system(err, "cannot write '%s'", plugin);
    (void)close(fd);
    return ok;
}

static void remove_directory(const char *directory, struct arena *arena)
{
    struct strings files = {0};
    list_files(directory, &files, arena);
    for (size_t i = 0; i < files.count; i++)
        (void)unlink(files.items[i]);
    (void)rmdir(directory);
}

static bool build_entry(const struct gcc *gcc, const struct strings *sources, const char *entry,
                        struct arena *arena, struct error *err)
{
    const char *record = path_join(arena, entry, "failure");
    /* Of this process's own, because the compiler of one that was killed may still be writing. */
    char *scratch = arena_format(arena, "%s/build-XXXXXX", entry);
    if (!has_not_failed(record, err))
        return false;
    if (!mkdtemp(scratch))
        return error_system(err, "cannot make a directory in '%s'", entry);
    const char *built = path_join(arena, scratch, plugin_name);
    const bool ok = gcc_build_plugin(gcc, sources, built, arena, err) &&
                    publish(built, path_join(arena, entry, plugin_name), err);
    remove_directory(scratch, arena);
    return ok || remember_failure(record, err);
}

/* One process builds, and the others wait for its result. */
static bool build_entry_once(const struct gcc *gcc, const struct strings *sources, const char *entry,
                             struct arena *arena, struct error *err)
{
    if (!file_make_directories(entry, err))
        return false;
    const char *lock_path = path_join(arena, entry, "lock");
    const int lock = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (lock < 0)
        return error_system(err, "cannot open '%s'", lock_path);
    /* Where the file system has no locks, each builds the same plugin, which is only slower. */
    (void)TEMP_FAILURE_RETRY(flock(lock, LOCK_EX));
    const bool ok =
        file_exists(path_join(arena, entry, plugin_name)) || build_entry(gcc, sources, entry, arena, err);
    (void)close(lock);
    return ok;
}

const char *gcc_plugin_get(const char *compiler, struct arena *arena, struct error *err)
{
    struct gcc gcc;
    struct strings sources = {0};
    if (!gcc_inspect(&gcc, compiler, arena, err) || !find_sources(&sources, arena, err))
        return NULL;
    const char *entry = find_entry(&gcc, &sources, arena, err);
    if (!entry)
        return NULL;
    const char *plugin = path_join(arena, entry, plugin_name);
    if (file_exists(plugin) || build_entry_once(&gcc, &sources, entry, arena, err))
        return plugin;
    error_wrap(err, "cannot build the plugin for '%s'", compiler);
    return NULL;
}

bool drive_gcc_plugin(const struct request *request, int *exit_status, struct error *err)
{
    struct arena arena = {0};
    const char *plugin = gcc_plugin_get(request->arguments[0], &arena, err);
    *exit_status = 0;
    if (plugin)
        (void)puts(plugin);
    arena_release(&arena);
    return plugin != NULL;
}
