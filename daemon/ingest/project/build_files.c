#include "ingest/project/build_files.h"

#include "base/log.h"
#include "buildtally/file.h"
#include "formats/build_tree.h"
#include "ingest/project/source_root.h"

/* The arena only grows, so a text is copied only when it changes. */
void build_files_set_text(struct build_files *files, const char **field, const char *text)
{
    if (!text_same(*field, text))
        *field = arena_string(&files->arena, text);
}

void build_files_note_problem(struct build_files *files, const struct error *err)
{
    if (err->code && err->code != ERROR_MISSING && !text_same(files->layout.problem, err->message)) {
        log_line("%s", err->message);
        build_files_set_text(files, &files->layout.problem, err->message);
    }
}

static void add_tree(struct build_files *files, const char *folder)
{
    VECTOR_PUSH(&files->inner, (struct tree_files){.folder = arena_string(&files->arena, folder)});
    tree_files_locate(&files->inner.items[files->inner.count - 1], files->layout.roots.build);
}

void build_files_take_trees(struct build_files *files, const struct build_files *old)
{
    for (size_t i = 0; i < old->inner.count; i++)
        add_tree(files, old->inner.items[i].folder);
}

/* FetchContent's sub-builds only download. */
void build_files_note_file(struct build_files *files, const char *path)
{
    const char *name = path_base(path);
    if (name == path || !text_is_any(name, ANY_OF(CMAKE_CACHE, COMPILE_DB, NINJA_LOG)) ||
        build_tree_is_probe(path) || strstr(path, "-subbuild/"))
        return;
    struct arena arena = {0};
    const char *folder = path_parent(&arena, path);
    const bool is_known = text_same(build_files_tree_of(files, path)->folder, folder);
    /* `builddir` may have put a log in a folder of its own. */
    if (!is_known && compile_commands_signature(path_join(&arena, files->layout.roots.build, folder)))
        add_tree(files, folder);
    arena_release(&arena);
}

const struct tree_files *build_files_tree_of(const struct build_files *files, const char *path)
{
    const struct tree_files *best = &files->top;
    for (const struct tree_files *tree = files->inner.items; path && tree < VECTOR_END(&files->inner); tree++)
        if (path_below(tree->folder, path) &&
            (best == &files->top || strlen(tree->folder) > strlen(best->folder)))
            best = tree;
    return best;
}

static int64_t signature_of_commands(const struct build_files *files)
{
    struct arena arena = {0};
    const char *directory = files->layout.roots.build;
    uint64_t sum = (uint64_t)compile_commands_signature(directory);
    for (size_t i = 0; i < files->inner.count; i++)
        sum +=
            (uint64_t)compile_commands_signature(path_join(&arena, directory, files->inner.items[i].folder));
    arena_release(&arena);
    return (int64_t)sum;
}

static void read_commands(struct build_files *files)
{
    struct compile_commands *commands = &files->commands;
    const char *directory = files->layout.roots.build;
    compile_commands_read(commands, directory, files->environment);
    files->top.folder = "";
    files->top.listed_us = commands->entries.count ? max_i64(commands->written_us, 1) : 0;
    tree_files_locate(&files->top, directory);
    for (struct tree_files *tree = files->inner.items; tree < VECTOR_END(&files->inner); tree++) {
        tree->listed_us = compile_commands_add_tree(commands, directory, tree->folder, files->environment);
        tree_files_locate(tree, directory);
    }
}

static void note_inner_trees(struct build_files *files)
{
    struct buffer listed = {0};
    for (const struct tree_files *tree = files->inner.items; tree < VECTOR_END(&files->inner); tree++)
        if (tree->listed_us)
            buffer_format(&listed, "%s\n", tree->folder);
    build_files_set_text(files, &files->layout.inner_trees, listed.count ? buffer_text(&listed) : NULL);
    free(listed.items);
}

void build_files_read_commands(struct build_files *files)
{
    const int64_t signature = signature_of_commands(files);
    if (files->commands.origin && signature == files->commands_signature)
        return;
    files->is_reconfigured = signature != files->commands_signature;
    files->commands_signature = signature;
    files->has_new_commands = true;
    read_commands(files);
}

bool build_files_refresh_commands(struct build_files *files)
{
    struct layout *layout = &files->layout;
    struct compile_commands *commands = &files->commands;
    build_files_read_commands(files);
    if (!files->has_new_commands)
        return false;
    files->has_new_commands = false;
    note_inner_trees(files);
    ninja_needs_release(&files->needs);
    build_files_set_text(files, &layout->compiler, commands->compiler);
    build_files_set_text(files, &layout->launcher, commands->launcher);
    build_files_set_text(files, &layout->problem, commands->problem);
    layout->planned = (int64_t)commands->entries.count;
    layout->planned_with_flag = commands->with_flag;
    layout->planned_with_bare_flag = commands->with_bare_flag;
    return true;
}

/* The top one comes after the inner ones. */
static struct tree_files *tree_at(struct build_files *files, size_t position)
{
    return position < files->inner.count ? &files->inner.items[position] : &files->top;
}

bool build_files_refresh_deps(struct build_files *files)
{
    bool has_changed = false;
    for (size_t i = 0; i <= files->inner.count; i++) {
        struct error err = {0};
        has_changed |= tree_files_refresh_deps(tree_at(files, i), files->layout.roots.build, &err);
        build_files_note_problem(files, &err);
    }
    return has_changed;
}

void build_files_refresh_log(struct build_files *files)
{
    files->log_written_us = 0;
    for (size_t i = 0; i <= files->inner.count; i++) {
        struct error err = {0};
        files->has_new_log |= tree_files_refresh_log(tree_at(files, i), files->layout.roots.build, &err);
        files->log_written_us = max_i64(files->log_written_us, tree_at(files, i)->log_written_us);
        build_files_note_problem(files, &err);
    }
}

bool build_files_set_environment(struct build_files *files, struct environment environment)
{
    struct arena arena = {0};
    const char *ninja = environment_find_program(environment, "ninja", &arena);
    const bool should_retry = files->layout.problem && !text_same(ninja, files->ninja);
    if (should_retry) {
        files->commands.origin = NULL;
        files->link_list.signature = 0;
    }
    files->environment = environment;
    build_files_set_text(files, &files->ninja, ninja);
    arena_release(&arena);
    return should_retry;
}

bool build_files_has_repository(const struct build_files *files)
{
    struct arena arena = {0};
    const char *checkout = files->layout.roots.checkout;
    const bool has_repository = checkout && source_root_repository(checkout, &arena);
    arena_release(&arena);
    return has_repository;
}

struct repository build_files_repository(const struct build_files *files)
{
    return (struct repository){files->layout.roots.checkout, files->environment};
}

void build_files_release(struct build_files *files)
{
    compile_commands_release(&files->commands);
    ninja_needs_release(&files->needs);
    link_list_release(&files->link_list);
    for (size_t i = 0; i <= files->inner.count; i++)
        tree_files_release(tree_at(files, i));
    free(files->inner.items);
    arena_release(&files->arena);
}
