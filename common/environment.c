#include "buildtally/environment.h"

#include "buildtally/file.h"

#include <unistd.h>

/* The next directory of a list such as PATH, or NULL. Empty and relative entries are skipped, because the
 * working directory may be untrusted. */
static const char *next_absolute_entry(const char **list, struct arena *arena)
{
    while (**list) {
        const char *entry = *list;
        const size_t length = strcspn(entry, ":");
        *list += length + (entry[length] == ':');
        if (entry[0] == '/')
            return arena_copy(arena, entry, length);
    }
    return NULL;
}

/* NULL when no entry is left, since an empty list also means the working directory. */
static const char *without_relative_entries(const char *variable, struct arena *arena)
{
    const char *list = strchr(variable, '=') + 1;
    const char *name = arena_copy(arena, variable, (size_t)(list - variable));
    struct buffer kept = {0};
    for (const char *entry = NULL; (entry = next_absolute_entry(&list, arena));)
        buffer_format(&kept, "%s%s", kept.count ? ":" : name, entry);
    return kept.count ? arena_adopt(arena, buffer_text(&kept)) : NULL;
}

static const char *copy_variable(const char *variable, struct arena *arena)
{
    if (text_starts(variable, "PATH=") || text_starts(variable, "LD_LIBRARY_PATH="))
        return without_relative_entries(variable, arena);
    const bool is_dropped = text_starts(variable, "GIT_") && !text_starts(variable, "GIT_CONFIG_") &&
                            !text_starts(variable, "GIT_EXEC_PATH=");
    return is_dropped || !strchr(variable, '=') ? NULL : arena_string(arena, variable);
}

struct environment environment_copy(const char *const *variables, struct arena *arena)
{
    struct strings kept = {0};
    for (; *variables; variables++) {
        const char *copy = copy_variable(*variables, arena);
        if (copy)
            VECTOR_PUSH(&kept, copy);
    }
    VECTOR_PUSH(&kept, NULL);
    return (struct environment){arena_adopt(arena, (void *)kept.items)};
}

struct environment environment_of_process(struct arena *arena)
{
    return environment_copy((const char *const *)environ, arena);
}

const char *environment_get(struct environment environment, const char *name)
{
    for (const char *const *variable = environment.variables; *variable; variable++)
        if (text_starts(*variable, name) && (*variable)[strlen(name)] == '=')
            return *variable + strlen(name) + 1;
    return NULL;
}

const char *environment_find_program(struct environment environment, const char *name, struct arena *arena)
{
    const char *list = environment_get(environment, "PATH");
    for (const char *directory = NULL; list && (directory = next_absolute_entry(&list, arena));) {
        const char *path = path_join(arena, directory, name);
        if (access(path, X_OK) == 0 && !file_is_directory(path))
            return path;
    }
    return NULL;
}
