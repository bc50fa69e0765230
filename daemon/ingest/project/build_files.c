#include "ingest/project/build_files.h"

#include "base/log.h"
#include "buildtally/file.h"
#include "formats/build_tree.h"
#include "formats/ninja/ninja_manifest.h"
#include "ingest/project/source_root.h"

/* The arena only grows, so a text is copied only when it changes. */
void build_files_set_text(struct build_files *files, const char **field, const char *text)
{
    if (!text_same(*field, text))
        *field = arena_string(&files->arena, text);
}

void build_files_note_problem(struct build_files *files, const struct error *err)
{
    if (err->code != ERROR_MISSING && !text_same(files->layout.problem, err->message)) {
        log_line("%s", err->message);
        build_files_set_text(files, &files->layout.problem, err->message);
    }
}

static void find_ninja_records(struct build_files *files)
{
    struct arena arena = {0};
    const char *builddir = ninja_find_builddir(files->layout.roots.build, &arena);
    build_files_set_text(files, &files->log_path, ninja_record_path(builddir, NINJA_LOG, &arena));
    build_files_set_text(files, &files->deps_path, ninja_record_path(builddir, NINJA_DEPS, &arena));
    arena_release(&arena);
}

bool build_files_refresh_commands(struct build_files *files)
{
    struct layout *layout = &files->layout;
    struct compile_commands *commands = &files->commands;
    const int64_t signature = compile_commands_signature(layout->roots.build);
    if (commands->origin && signature == files->commands_signature)
        return false;
    files->is_reconfigured = signature != files->commands_signature;
    files->commands_signature = signature;
    compile_commands_read(commands, layout->roots.build, files->environment);
    ninja_needs_release(&files->needs);
    find_ninja_records(files);
    build_files_set_text(files, &layout->compiler, commands->compiler);
    build_files_set_text(files, &layout->launcher, commands->launcher);
    build_files_set_text(files, &layout->problem, commands->problem);
    layout->planned = (int64_t)commands->entries.count;
    layout->planned_with_flag = commands->with_flag;
    layout->planned_with_bare_flag = commands->with_bare_flag;
    return true;
}

bool build_files_refresh_deps(struct build_files *files)
{
    struct arena arena = {0};
    struct error err = {0};
    const size_t known_bytes = files->deps.bytes.count;
    const uint32_t generation = files->deps.generation;
    if (!ninja_deps_update(&files->deps, path_join(&arena, files->layout.roots.build, files->deps_path),
                           &err))
        build_files_note_problem(files, &err);

    arena_release(&arena);
    return files->deps.generation != generation || files->deps.bytes.count != known_bytes;
}

void build_files_refresh_log(struct build_files *files)
{
    struct arena arena = {0};
    struct stat status = {0};
    const char *path = path_join(&arena, files->layout.roots.build, files->log_path);
    const int64_t signature = file_signature(path, &status);
    if (signature != files->log_signature) {
        struct error err = {0};
        files->log_signature = signature;
        files->log_written_us = file_mtime_ns(&status) / 1000;
        files->has_new_log = true;
        ninja_log_release(&files->log);
        if (!ninja_log_read(&files->log, path, &err))
            build_files_note_problem(files, &err);
    }
    arena_release(&arena);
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
    ninja_deps_release(&files->deps);
    ninja_log_release(&files->log);
    arena_release(&files->arena);
}
