#include "analysis/dependents.h"

void dependents_add(struct dependents *dependents, const struct ids *files)
{
    const uint32_t *groups = dependents->groups;
    const uint32_t unit = ++dependents->units;
    /* A source is not a header of its own directory. */
    for (size_t i = groups ? 1 : 0; i < files->count; i++) {
        const uint32_t file = files->items[i];
        const uint32_t key = file > dependents->last_file ? 0 : groups ? groups[file] : file;
        VECTOR_EXTEND(&dependents->counts, (size_t)key + 1);
        VECTOR_EXTEND(&dependents->last_units, (size_t)key + 1);
        dependents->counts.items[key] += dependents->last_units.items[key] != unit;
        dependents->last_units.items[key] = unit;
    }
}

struct ids dependents_finish(struct dependents *dependents, struct arena *arena)
{
    free(dependents->last_units.items);
    arena_adopt(arena, dependents->counts.items);
    return dependents->counts;
}
