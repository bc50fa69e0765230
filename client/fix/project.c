#include "fix/project.h"

#include "buildtally/file.h"

#include <ctype.h>

bool project_is_cmake(const char *build, struct arena *arena)
{
    return file_exists(path_join(arena, build, "CMakeCache.txt"));
}

static const char *internal_value(const char *cache, const char *name, struct arena *arena)
{
    const char *start = arena_format(arena, "\n%s:INTERNAL=", name);
    const char *found = strstr(cache, start);
    return found ? arena_copy(arena, found + strlen(start), strcspn(found + strlen(start), "\r\n")) : NULL;
}

/* The commit that adds a file is no edit of it. */
static bool read_commits(struct project *project, struct runner *runner, struct error *err)
{
    struct arena *arena = &runner->scratch.arena;
    struct program_result log;
    if (!runner_run(runner,
                    (struct program){ANY_OF("git", "-c", "core.quotePath=false", "log", "-n200",
                                            "--no-merges", "--no-renames", "--no-show-signature",
                                            "--diff-filter=M", "--name-only", "--format=/"),
                                     project->root, .hides_errors = true},
                    &log, err))
        return false;
    for (const char *line = NULL; (line = text_next_line(&log.output));) {
        if (text_same(line, "/"))
            VECTOR_PUSH(&project->commits, (struct strings){0});
        else if (*line && project->commits.count)
            VECTOR_PUSH(&project->commits.items[project->commits.count - 1], line);
    }
    for (size_t i = 0; i < project->commits.count; i++)
        arena_adopt(arena, (void *)project->commits.items[i].items);
    arena_adopt(arena, project->commits.items);
    return true;
}

static bool find_work_tree(struct project *project, struct runner *runner, struct error *err)
{
    static const char script[] =
        "git -c core.fsmonitor= ls-files --error-unmatch CMakeLists.txt >/dev/null && "
        "git rev-parse --show-toplevel --absolute-git-dir";
    struct program_result git;
    if (!runner_run(runner, (struct program){ANY_OF("sh", "-c", script), project->root, .hides_errors = true},
                    &git, err))
        return false;
    const char *root = git.succeeded ? text_next_line(&git.output) : NULL;
    const char *top = root ? path_below(root, project->root) : NULL;
    if (!top)
        return true;
    project->root = root;
    project->top = top;
    project->git_directory = text_next_line(&git.output);
    return read_commits(project, runner, err);
}

bool project_read(struct project *project, const char *build, struct runner *runner, struct error *err)
{
    struct arena *arena = &runner->scratch.arena;
    struct buffer cache = {0};
    const bool is_read = file_read(path_join(arena, build, "CMakeCache.txt"), 0, &cache, err);
    *project = (struct project){.build = build, .top = "", .cache = arena_adopt(arena, buffer_text(&cache))};
    if (!is_read)
        return false;
    const char *source = internal_value(project->cache, "CMAKE_HOME_DIRECTORY", arena);
    if (!source || !file_exists(path_join(arena, source, "CMakeLists.txt"))) {
        error_set(err, ERROR_MISSING, "the sources of '%s' are not in '%s'", build, source ? source : "?");
        return error_hint(err, "configure the build on this machine first");
    }
    project->root = path_resolve(arena, source);
    return find_work_tree(project, runner, err);
}

/* These belong to another generator, would hide the compiler's work, or are set for the copy. */
static bool is_dropped(const char *name, const char *type)
{
    return text_is_any(type, ANY_OF("INTERNAL", "STATIC")) || text_ends(name, "_COMPILER_LAUNCHER") ||
           text_is_any(name, ANY_OF("CMAKE_MAKE_PROGRAM", "CMAKE_CONFIGURATION_TYPES",
                                    "CMAKE_DEFAULT_BUILD_TYPE", "CMAKE_COLOR_DIAGNOSTICS"));
}

/* What FetchContent has downloaded for the project serves the copy too. */
static const char *fetched_source(const struct project *project, const char *name, struct arena *arena)
{
    static const char prefix[] = "FETCHCONTENT_SOURCE_DIR_";
    if (!text_starts(name, prefix))
        return "";
    char *path = arena_format(arena, "_deps/%s-src", name + strlen(prefix));
    for (char *at = path; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    const char *source = path_join(arena, project->build, path);
    return file_is_directory(source) ? source : "";
}

struct move {
    const char *from, *to;
};

static bool starts_path(const char *text, const char *directory)
{
    return directory && text_starts(text, directory) && strchr("/; \"", text[strlen(directory)]);
}

/* A path in the build directory moves only where the build writes, as a package manager's files stay. */
static void add_moved(struct buffer *out, const char *name, const char *value, const struct move *moves,
                      size_t count)
{
    const bool is_output =
        strstr(name, "OUTPUT") || strstr(name, "BINARY") || strstr(name, "FETCHCONTENT_BASE");
    while (*value) {
        size_t i = 0;
        while (i < count && !starts_path(value, moves[i].from))
            i++;
        if (i == count) {
            buffer_add(out, value++, 1);
            continue;
        }
        buffer_add_text(out, i || is_output ? moves[i].to : moves[i].from);
        value += strlen(moves[i].from);
    }
}

const char *project_settings(const struct project *project, const char *root_copy, const char *build_copy,
                             struct arena *arena)
{
    const char *source = internal_value(project->cache, "CMAKE_HOME_DIRECTORY", arena);
    const char *build = internal_value(project->cache, "CMAKE_CACHEFILE_DIR", arena);
    const struct move moves[] = {
        {text_same(build, source) ? NULL : build, build_copy},
        {source, *project->top ? path_join(arena, root_copy, project->top) : root_copy},
        {project->root, root_copy}};
    struct buffer script = {0};
    char *rest = arena_string(arena, project->cache);
    for (char *name = NULL; (name = text_next_line(&rest));) {
        char *type = strchr(name, ':');
        char *value = type ? strchr(type, '=') : NULL;
        if (!value || strchr("#/\"", *name))
            continue;
        *type++ = *value++ = '\0';
        if (is_dropped(name, type))
            continue;
        buffer_format(&script, "set([====[%s]====] [====[%s", name,
                      *value ? "" : fetched_source(project, name, arena));
        add_moved(&script, name, value, moves, COUNT_OF(moves));
        buffer_format(&script, "]====] CACHE %s \"\")\n", text_same(type, "UNINITIALIZED") ? "STRING" : type);
    }
    buffer_add_text(&script, "set(CMAKE_EXPORT_NO_PACKAGE_REGISTRY ON CACHE BOOL \"\" FORCE)\n"
                             "set(CMAKE_EXPORT_COMPILE_COMMANDS ON CACHE BOOL \"\" FORCE)\n");
    return arena_adopt(arena, buffer_text(&script));
}
