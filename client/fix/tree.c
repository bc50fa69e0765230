#include "fix/tree.h"

#include "buildtally/file.h"
#include "fix/copy.h"

#include <glob.h>

static struct arena *arena_of(const struct tree *tree)
{
    return &tree->runner->scratch.arena;
}

static bool write_file(const struct tree *tree, const char *directory, const char *name, const char *text,
                       struct error *err)
{
    return file_replace(path_join(arena_of(tree), directory, name), slice_of(text), err);
}

bool tree_create(struct tree *tree, const char *name, const struct project *project,
                 const char *more_settings, struct error *err)
{
    struct arena *arena = arena_of(tree);
    const char *scratch = path_resolve(arena, tree->runner->scratch.directory);
    const char *home = path_join(arena, scratch, name);
    tree->source = path_join(arena, home, "source");
    tree->build = path_join(arena, home, "build");
    const char *settings = arena_format(
        arena, "%s%s", project_settings(project, tree->source, tree->build, arena), more_settings);
    struct program_result result;
    /* A configure step may ask git for a version, and the daemon asks it which headers are edited. */
    return copy_tree(project->root, tree->source, scratch, err) &&
           (!project->git_directory ||
            write_file(tree, tree->source, ".git",
                       arena_format(arena, "gitdir: %s\n", project->git_directory), err)) &&
           write_file(tree, home, "settings.cmake", settings, err) &&
           runner_require(
               tree->runner,
               (struct program){ANY_OF("cmake", "-G", "Ninja", "-C", "settings.cmake", "-S",
                                       path_join(arena, tree->source, project->top), "-B", tree->build),
                                .directory = home},
               &result, err);
}

bool tree_build(const struct tree *tree, const char *failures, const char *activity,
                struct program_result *result, struct error *err)
{
    return runner_run(tree->runner,
                      (struct program){ANY_OF("ninja", "-k", failures), tree->build, .activity = activity},
                      result, err);
}

bool tree_build_clean(const struct tree *tree, const char *activity, struct program_result *result,
                      struct error *err)
{
    static const char script[] = "ninja -t clean && ninja build.ninja && ninja -t clean";
    return runner_run(tree->runner, (struct program){ANY_OF("sh", "-c", script), .directory = tree->build},
                      result, err) &&
           (!result->succeeded || tree_build(tree, "1", activity, result, err));
}

const char *tree_file_name(const struct tree *tree, const char *path)
{
    const char *whole = path_tidy(arena_of(tree), path_join(arena_of(tree), tree->build, path));
    const char *inside = path_below(tree->source, whole);
    return inside ? inside : whole;
}

struct object object_at(const char *path, struct arena *arena)
{
    struct object object = {.path = path};
    const char *folder = strstr(path, "CMakeFiles/");
    const char *name = folder ? folder + strlen("CMakeFiles/") : NULL;
    const char *end = name ? strstr(name, ".dir/") : NULL;
    if (!end || !text_ends_any(path, ANY_OF(".o", ".obj", ".pch", ".gch")))
        return object;
    object.target = arena_copy(arena, name, (size_t)(end - name));
    object.kind = text_starts(end, ".dir/Unity/unity_") ? OBJECT_BATCH
                  : text_starts(end, ".dir/cmake_pch.") ? OBJECT_PCH
                                                        : OBJECT_UNIT;
    return object;
}

static int compare_texts(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

bool object_reads(const struct object *object, const char *file)
{
    return object->inputs.count && bsearch((const void *)&file, (const void *)object->inputs.items,
                                           object->inputs.count, sizeof file, compare_texts);
}

static int compare_objects(const void *left, const void *right)
{
    return strcmp(((const struct object *)left)->path, ((const struct object *)right)->path);
}

const struct object *objects_find(const struct objects *objects, const char *path)
{
    return objects->count ? bsearch(&(struct object){.path = path}, objects->items, objects->count,
                                    sizeof *objects->items, compare_objects)
                          : NULL;
}

/* It need not be the first input, as those of a precompiled header come before it. */
static bool is_source_of(const struct object *object, const char *path)
{
    return slice_is(path_stem(path_base(object->path)), path_base(path));
}

/* Each object's line is followed by its inputs, indented. */
static void read_dependencies(const struct tree *tree, char *text, struct objects *objects)
{
    struct arena *arena = arena_of(tree);
    const char *home = path_parent(arena, tree->build);
    struct object *object = NULL;
    for (char *line = NULL; (line = text_next_line(&text));) {
        char *end = strstr(line, ": #deps ");
        if (end && *line != ' ') {
            *end = '\0';
            const struct object found = object_at(line, arena);
            const bool is_built = found.target && file_exists(path_join(arena, tree->build, line));
            if (is_built)
                VECTOR_PUSH(objects, found);
            object = is_built ? &objects->items[objects->count - 1] : NULL;
        } else if (object && text_starts(line, "    ")) {
            const char *path = line + strspn(line, " ");
            if (!object->source && is_source_of(object, path))
                object->source = tree_file_name(tree, path);
            if (!path_is_absolute(path) || path_below(home, path))
                VECTOR_PUSH(&object->inputs, tree_file_name(tree, path));
        }
    }
}

/* A line of ninja's log is START END MTIME OUTPUT HASH, in milliseconds and between tabs. */
static bool read_times(const struct tree *tree, struct objects *objects, struct error *err)
{
    struct buffer log = {0};
    const bool ok = file_read(path_join(arena_of(tree), tree->build, ".ninja_log"), 0, &log, err);
    char *rest = buffer_text(&log);
    for (char *line = NULL; (line = text_next_line(&rest));) {
        const int64_t start_ms = strtoll(line, &line, 10);
        const int64_t end_ms = strtoll(line, &line, 10);
        char *output = *line == '\t' ? strchr(line + 1, '\t') : NULL;
        if (!output)
            continue;
        *strchrnul(++output, '\t') = '\0';
        const struct object *object = objects_find(objects, output);
        if (object)
            objects->items[object - objects->items].wall_us = (end_ms - start_ms) * 1000;
    }
    free(log.items);
    return ok;
}

bool tree_list_objects(const struct tree *tree, struct objects *objects, struct error *err)
{
    struct program_result deps;
    *objects = (struct objects){0};
    if (!runner_require(tree->runner,
                        (struct program){ANY_OF("ninja", "-t", "deps"), .directory = tree->build}, &deps,
                        err))
        return false;
    read_dependencies(tree, deps.output, objects);
    for (struct object *object = objects->items; object < VECTOR_END(objects); object++) {
        object->source = object->source ? object->source : object->path;
        strings_sort(&object->inputs);
        arena_adopt(arena_of(tree), (void *)object->inputs.items);
    }
    VECTOR_SORT(objects, compare_objects);
    arena_adopt(arena_of(tree), objects->items);
    return !objects->count || read_times(tree, objects, err);
}

const char *tree_compiler_fact(const struct tree *tree, const char *language, const char *suffix)
{
    struct arena *arena = arena_of(tree);
    struct buffer text = {0};
    struct error missing; /* The project does not use the language. */
    glob_t paths = {0};
    if (!glob(arena_format(arena, "%s/CMakeFiles/*/CMake%sCompiler.cmake", tree->build, language), 0, NULL,
              &paths))
        (void)file_read(paths.gl_pathv[0], 0, &text, &missing);
    globfree(&paths);
    const char *start = arena_format(arena, "set(CMAKE_%s_COMPILER%s \"", language, suffix);
    const char *found = strstr(arena_adopt(arena, buffer_text(&text)), start);
    return found ? arena_copy(arena, found + strlen(start), strcspn(found + strlen(start), "\"")) : NULL;
}

bool tree_installs(const struct tree *tree, const char *file, bool *is_installed, struct error *err)
{
    struct arena *arena = arena_of(tree);
    struct program_result rules;
    if (!runner_require(
            tree->runner,
            (struct program){ANY_OF("find", ".", "-name", "cmake_install.cmake", "-exec", "cat", "{}", "+"),
                             .directory = tree->build},
            &rules, err))
        return false;
    const char *path = path_join(arena, tree->source, file);
    const char *opening = arena_format(arena, "\"%s/", tree->source);
    *is_installed = false;
    for (const char *at = rules.output; !*is_installed && (at = strstr(at, opening)); at++)
        *is_installed = path_below(path_tidy(arena, arena_copy(arena, at + 1, strcspn(at + 1, "\""))), path);
    return true;
}
