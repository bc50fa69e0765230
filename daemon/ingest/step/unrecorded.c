#include "ingest/step/unrecorded.h"

#include "buildtally/file.h"
#include "buildtally/format.h"
#include "formats/build_tree.h"

void unrecorded_note_object(struct unrecorded *unrecorded, const char *path)
{
    if (!build_tree_is_probe(path))
        text_set_add(&unrecorded->objects, path, &unrecorded->arena);
}

void unrecorded_note_other_step(struct unrecorded *unrecorded, const struct strings *arguments)
{
    for (size_t i = 1; i < arguments->count; i++)
        index_put(&unrecorded->assembled, build_tree_stem(path_base(arguments->items[i])), i);
}

/* By a record, or by a trace that the build's own flags wrote. */
static bool is_explained(const struct unrecorded *unrecorded, const struct units *units, const char *object)
{
    if (index_get(&unrecorded->assembled, build_tree_stem(path_base(object))) != NO_INDEX)
        return true;
    const struct unit *unit = units_find_output(units, object);
    const uint32_t by_stem = index_get(&units->by_output_stem, build_tree_stem(object));
    unit = unit || by_stem == NO_INDEX ? unit : units->items[by_stem];
    return unit && (unit->is_in_run ||
                    (unit->stored.compile.traces && unit->stored.compile.began_us >= unrecorded->began_us));
}

/* An event may also be of a deletion, or of a scan that found an old file. */
static bool is_new(const struct unrecorded *unrecorded, const char *path)
{
    enum { CLOCK_TICK_US = 10000 }; /* File times lag the clock by this much. */
    struct stat status;
    return file_signature(path, &status) &&
           file_mtime_ns(&status) / 1000 >= unrecorded->began_us - CLOCK_TICK_US;
}

const char *unrecorded_describe(const struct unrecorded *unrecorded, const struct units *units,
                                struct arena *arena)
{
    const struct strings *objects = &unrecorded->objects.texts;
    const char *example = NULL;
    int64_t count = 0;
    for (size_t i = 0; i < objects->count; i++) {
        const char *object = objects->items[i];
        if (is_explained(unrecorded, units, object) ||
            !is_new(unrecorded, path_join(arena, units->files->layout.roots.build, object)))
            continue;
        count++;
        example = !example || strcmp(object, example) < 0 ? object : example;
    }
    return count ? arena_format(
                       arena,
                       "%s from no recorded step: %s%s; `run` cannot see a compiler that is static, has an "
                       "unknown name, or runs under `env -i`, under sudo or in a container",
                       format_plural(count, "new object").text, example, count > 1 ? ", ..." : "")
                 : NULL;
}

void unrecorded_release(struct unrecorded *unrecorded)
{
    (void)text_set_finish(&unrecorded->objects, &unrecorded->arena);
    map_release(&unrecorded->assembled);
    arena_release(&unrecorded->arena);
    *unrecorded = (struct unrecorded){0};
}
