#include "ingest/project/generators.h"

#include "buildtally/file.h"

static void add_key(const struct roots *roots, struct resolver *resolver, const char *spelling,
                    struct map *keys, struct arena *arena)
{
    const char *path = resolver_path(resolver, (struct place){roots->origin, false}, spelling, arena);
    map_put(keys, digest_text(roots_key(roots, path, arena)), 1);
}

struct map generators_input_keys(struct build_files *files, struct resolver *resolver)
{
    struct ninja_needs *needs = &files->needs;
    struct arena arena = {0};
    struct map keys = {0};
    ninja_needs_read(needs, files->layout.roots.build);
    for (size_t i = 0; i < needs->manifest_inputs.count; i++)
        add_key(&files->layout.roots, resolver, needs->manifest_inputs.items[i], &keys, &arena);
    for (size_t i = 0; i < needs->generator_inputs.count; i++)
        if (ninja_log_find(&files->top.log, needs->generator_inputs.items[i].output))
            add_key(&files->layout.roots, resolver, needs->generator_inputs.items[i].path, &keys, &arena);
    arena_release(&arena);
    return keys;
}

/* Looks for an input in the sources that was written between the two times. `has_run` says whether its
 * generator must have run since, or must not. */
static bool has_edit(struct build_files *files, int64_t after_us, int64_t until_us, bool has_run)
{
    const struct roots *roots = &files->layout.roots;
    struct ninja_needs *needs = &files->needs;
    struct arena arena = {0};
    bool is_found = false;
    if (!text_same(roots->origin, roots->build)) /* The file times of a copy say nothing. */
        return false;
    ninja_needs_read(needs, roots->build);
    for (size_t i = 0; !is_found && i < needs->generator_inputs.count; i++) {
        const struct generator_input *input = &needs->generator_inputs.items[i];
        const struct ninja_step *step = ninja_log_find(&files->top.log, input->output);
        const char *path = path_tidy(&arena, path_join(&arena, roots->build, input->path));
        struct stat status;
        if (!step || path_below(roots->build, path) || strstr(path, "/.git/") ||
            !file_signature(path, &status))
            continue;
        const int64_t written_us = file_mtime_ns(&status) / 1000;
        is_found =
            written_us > after_us && written_us <= until_us && has_run == (written_us <= step->mtime_us);
    }
    arena_release(&arena);
    return is_found;
}

bool generators_took_edit(struct build_files *files, int64_t after_us)
{
    return has_edit(files, after_us, INT64_MAX, true);
}

bool generators_missed_edit(struct build_files *files, int64_t until_us)
{
    return has_edit(files, 0, until_us, false);
}
