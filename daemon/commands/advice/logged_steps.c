#include "commands/advice/logged_steps.h"

#include "buildtally/file.h"
#include "formats/build_tree.h"
#include "formats/ninja/ninja_log.h"

/* A step is known by its times, as the log may name it by any of its outputs. */
static void list_logged(const struct ninja_log *log, const struct stored_run *run, struct map *times)
{
    for (const struct ninja_step *step = log->steps.items; step < VECTOR_END(&log->steps); step++) {
        const int64_t apart_us = log->runs.items[step->run].began_us - run->began_us;
        if (llabs(apart_us) < run->length_us)
            map_put(times, digest_pair((uint64_t)step->start_us, (uint64_t)step->end_us), 1);
    }
}

size_t logged_steps_keep(const char *directory, const struct stored_run *run, struct packed_steps *steps)
{
    struct arena arena = {0};
    struct ninja_log log = {0};
    struct map times = {0};
    struct error ignored; /* The stored run is then shown whole. */
    const char *tree = *run->tree ? path_join(&arena, directory, run->tree) : directory;
    const char *path = ninja_record_path(ninja_find_builddir(tree, &arena), NINJA_LOG, &arena);
    if (ninja_log_read(&log, path_join(&arena, tree, path), &ignored))
        list_logged(&log, run, &times);
    size_t kept = 0;
    for (const struct packed_step *step = steps->items; step < VECTOR_END(steps); step++)
        if (map_get(&times, digest_pair((uint64_t)step->start_us, (uint64_t)step->end_us)))
            steps->items[kept++] = *step;
    const size_t dropped = kept ? steps->count - kept : 0;
    steps->count -= dropped;
    map_release(&times);
    ninja_log_release(&log);
    arena_release(&arena);
    return dropped;
}
