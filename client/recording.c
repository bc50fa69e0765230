#include "recording.h"

#include "buildtally/file.h"
#include "buildtally/json.h"
#include "buildtally/recorder.h"
#include "buildtally/shared_table.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#define LIBRARY "libbuildtally-recorder.so"

/* LD_PRELOAD has no way to quote these. */
static const char separators[] = " :";

static bool can_be_preloaded(const char *path)
{
    return !strpbrk(path, separators) && !strchr(path, '$');
}

/* The link stays, since a server that the build starts goes on naming it to its children. */
static const char *link_to(const char *folder, struct arena *arena, struct error *err)
{
    const char *links = arena_format(arena, "/tmp/buildtally-%u", geteuid());
    struct stat status;
    if ((mkdir(links, 0700) != 0 && errno != EEXIST) || lstat(links, &status) != 0 ||
        !S_ISDIR(status.st_mode) || status.st_uid != geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH))) {
        error_set(err, ERROR_SYSTEM, "'%s' is not a directory of yours alone", links);
        return NULL;
    }
    uint64_t tag = 0;
    for (const char *at = folder; *at; at++)
        tag = tag * 31 + (uint8_t)*at;
    const char *link = arena_format(arena, "%s/%016" PRIx64, links, tag);
    if (symlink(folder, link) == 0 || errno == EEXIST)
        return link;
    error_system(err, "cannot make the link '%s'", link);
    return NULL;
}

static bool can_load(const char *path)
{
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    return library && dlclose(library) == 0;
}

static const char *find_library(const char *client, struct arena *arena, struct error *err)
{
    const char *folder =
        path_join(arena, path_parent(arena, path_parent(arena, client)), "lib/buildtally/recorder");
    if (!file_exists(path_join(arena, folder, LIBRARY))) {
        error_set(err, ERROR_MISSING, "'%s/" LIBRARY "' is missing", folder);
        return NULL;
    }
    if (!can_be_preloaded(folder) && !(folder = link_to(folder, arena, err)))
        return NULL;
    /* The loader replaces $LIB, and so 32-bit programs get a library of their own. */
    for (const char *const *name = ANY_OF("$LIB/" LIBRARY, LIBRARY); *name; name++)
        if (can_load(path_join(arena, folder, *name)))
            return path_join(arena, folder, *name);
    error_set(err, ERROR_SYSTEM, "%s", dlerror());
    return NULL;
}

/* The user's libraries stay first, where a sanitizer's must be. The recorder of an outer `run` is dropped. */
static const char *preload_list(const char *library, struct arena *arena)
{
    struct buffer list = {0};
    for (char *rest = arena_string(arena, getenv("LD_PRELOAD")); rest;) {
        const char *other = strsep(&rest, separators);
        if (*other && !text_same(path_base(other), LIBRARY))
            buffer_format(&list, "%s:", other);
    }
    buffer_add_text(&list, library);
    return arena_adopt(arena, buffer_text(&list));
}

static const char *asan_options(struct arena *arena)
{
    const char *own = getenv("ASAN_OPTIONS");
    return own && *own ? arena_format(arena, RECORDER_ASAN_OPTION ":%s", own) : RECORDER_ASAN_OPTION;
}

static bool has_name(const char *variable, const char *name)
{
    return text_starts(variable, name) && variable[strlen(name)] == '=';
}

/* The position of the variable, or of the NULL at the end. */
static size_t find_variable(const struct recording *recording, const char *name)
{
    size_t at = 0;
    while (recording->variables.items[at] && !has_name(recording->variables.items[at], name))
        at++;
    return at;
}

static void set_variable(struct recording *recording, const char *name, const char *value)
{
    const size_t at = find_variable(recording, name);
    if (!recording->variables.items[at])
        VECTOR_PUSH(&recording->variables, NULL);
    recording->variables.items[at] = arena_format(&recording->arena, "%s=%s", name, value);
}

/* Without those of an outer `run`: the steps of a nested one are its own. */
static struct strings inherited_variables(void)
{
    struct strings variables = {0};
    for (char **at = environ; *at; at++)
        if (!has_name(*at, RECORDER_RUN) && !has_name(*at, RECORDER_STEP) && !has_name(*at, RECORDER_STEPS))
            VECTOR_PUSH(&variables, *at);
    VECTOR_PUSH(&variables, NULL);
    return variables;
}

static bool create_table(struct recording *recording, const char *client)
{
    recording->table = shared_table_create();
    bool ok = recording->table >= 0 && shared_table_add(recording->table, RUN_CLIENT, client);
    for (const char **variable = recording->variables.items; ok && *variable; variable++)
        ok = shared_table_add(recording->table, RUN_VARIABLE, *variable);
    return ok;
}

bool recording_begin(struct recording *recording, struct error *err)
{
    *recording = (struct recording){.table = -1, .variables = inherited_variables()};
    struct arena *arena = &recording->arena;
    const char *client = path_resolve(arena, "/proc/self/exe");
    const char *library = find_library(client, arena, err);
    if (!library)
        return false;
    if (!create_table(recording, client))
        return error_system(err, "cannot make a file in memory");
    set_variable(recording, "ASAN_OPTIONS", asan_options(arena));
    set_variable(recording, "LD_PRELOAD", preload_list(library, arena));
    set_variable(recording, RECORDER_RUN, shared_table_path(recording->table, arena));
    return true;
}

void recording_add_variables(struct recording *recording, const cJSON *variables)
{
    const cJSON *variable = NULL;
    cJSON_ArrayForEach (variable, variables)
        if (variable->string && cJSON_IsString(variable) &&
            !recording->variables.items[find_variable(recording, variable->string)])
            set_variable(recording, variable->string, variable->valuestring);
}

void recording_name_directory(const struct recording *recording, const cJSON *variables)
{
    const char *directory = json_text_of(variables, RECORDER_STEPS);
    if (directory && recording->table >= 0)
        (void)shared_table_add(recording->table, RECORDER_STEPS, directory);
}

void recording_end(struct recording *recording)
{
    if (recording->table >= 0)
        (void)close(recording->table);
    free((void *)recording->variables.items);
    arena_release(&recording->arena);
}
