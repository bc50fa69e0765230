/* The inputs of code generators decide what is compiled, though no compile reads them. A generator that has
 * never run has decided nothing. */
#include "buildtally/file.h"
#include "ingest/session.h"

static void add_key(struct ingest *ingest, const char *spelling, struct map *keys, struct arena *arena)
{
    const struct roots *roots = &ingest->layout.roots;
    const char *path =
        resolver_path(&ingest->names.resolver, (struct place){roots->origin, false}, spelling, arena);
    map_put(keys, digest_text(roots_key(roots, path, arena)), 1);
}

struct map generators_input_keys(struct ingest *ingest)
{
    struct ninja_needs *needs = &ingest->needs;
    struct arena arena = {0};
    struct map keys = {0};
    ninja_needs_read(needs, ingest->layout.roots.build);
    for (size_t i = 0; i < needs->manifest_inputs.count; i++)
        add_key(ingest, needs->manifest_inputs.items[i], &keys, &arena);
    for (size_t i = 0; i < needs->generator_inputs.count; i++)
        if (ninja_log_find(&ingest->log, needs->generator_inputs.items[i].output))
            add_key(ingest, needs->generator_inputs.items[i].path, &keys, &arena);
    arena_release(&arena);
    return keys;
}

/* Whether an input of the project's was written between the two times, and its generator has since run, or
 * has not. */
static bool has_edit(struct ingest *ingest, int64_t after_us, int64_t until_us, bool has_run)
{
    const struct roots *roots = &ingest->layout.roots;
    struct ninja_needs *needs = &ingest->needs;
    struct arena arena = {0};
    bool is_found = false;
    if (!text_same(roots->origin, roots->build)) /* The file times of a copy say nothing. */
        return false;
    ninja_needs_read(needs, roots->build);
    for (size_t i = 0; !is_found && i < needs->generator_inputs.count; i++) {
        const struct generator_input *input = &needs->generator_inputs.items[i];
        const struct ninja_step *step = ninja_log_find(&ingest->log, input->output);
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

bool generators_took_edit(struct ingest *ingest)
{
    struct arena arena = {0};
    const struct build latest = store_latest_build(ingest->store, BUILD_NOW, &arena);
    arena_release(&arena);
    return latest.id && has_edit(ingest, latest.ended_us, INT64_MAX, true);
}

bool generators_missed_edit(struct ingest *ingest, const struct build *build)
{
    return has_edit(ingest, 0, build->began_us, false);
}
