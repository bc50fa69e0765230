#include "fix/edit_cost.h"

enum { MOST_SOURCE_EDITS = 200 };

static bool reads_any(const struct object *object, const struct strings *files)
{
    for (size_t i = 0; i < files->count; i++)
        if (object_reads(object, files->items[i]))
            return true;
    return false;
}

/* GCC does not list what a precompiled header holds among the inputs of its users. */
static int64_t rebuild_wall_us(const struct objects *objects, const struct strings *files)
{
    struct strings whole_targets = {0};
    int64_t wall_us = 0;
    for (const struct object *object = objects->items; object < VECTOR_END(objects); object++)
        if (object->kind == OBJECT_PCH && reads_any(object, files))
            VECTOR_PUSH(&whole_targets, object->target);
    for (const struct object *object = objects->items; object < VECTOR_END(objects); object++)
        if (reads_any(object, files) || strings_contain(&whole_targets, object->target))
            wall_us += object->wall_us;
    free((void *)whole_targets.items);
    return wall_us;
}

struct commits typical_edits(const struct commits *history, const struct objects *objects, size_t *from_git,
                             struct arena *arena)
{
    struct commits edits = {0};
    for (size_t i = 0; i < history->count; i++)
        if (rebuild_wall_us(objects, &history->items[i]))
            VECTOR_PUSH(&edits, history->items[i]);
    *from_git = edits.count;
    for (size_t i = 0; !*from_git && i < objects->count; i += 1 + objects->count / MOST_SOURCE_EDITS)
        if (objects->items[i].kind == OBJECT_UNIT)
            VECTOR_PUSH(&edits, (struct strings){&objects->items[i].source, 1, 0});
    arena_adopt(arena, edits.items);
    return edits;
}

/* Ninja logs wall time, which grows with the load, so the build's CPU time is shared out in its proportions.
 */
int64_t edit_cost_us(const struct commits *edits, const struct objects *objects, int64_t cpu_us)
{
    int64_t all_us = 0;
    int64_t rebuilds_us = 0;
    for (size_t i = 0; i < objects->count; i++)
        all_us += objects->items[i].wall_us;
    for (size_t i = 0; i < edits->count; i++)
        rebuilds_us += rebuild_wall_us(objects, &edits->items[i]);
    return all_us && edits->count
               ? (int64_t)((double)rebuilds_us / (double)edits->count / (double)all_us * (double)cpu_us)
               : 0;
}
