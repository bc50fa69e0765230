#include "analysis/recompiles.h"

static void add_cost(struct recompile_cost *cost, int64_t time_us)
{
    cost->total_us += time_us;
    cost->compiles++;
}

bool recompiles_add(struct recompiles *recompiles, const struct compile *previous,
                    const struct compile *compile)
{
    enum recompile_reason reason = RECOMPILE_NO_EDIT;
    if (!previous)
        reason = RECOMPILE_FIRST;
    else if (previous->flags != compile->flags)
        reason = RECOMPILE_FLAGS;
    else if (!previous->inputs || !compile->inputs)
        reason = RECOMPILE_UNKNOWN;
    else if (previous->inputs != compile->inputs)
        return false;
    add_cost(&recompiles->by_reason[reason], compile->total_us);
    return true;
}

/* A file that is new to the unit came in through an edited one, so it is not listed. */
static void list_edited(struct recompiles *recompiles, const struct ids *old_inputs,
                        const struct ids *new_inputs)
{
    struct ids *old = &recompiles->old_versions;
    for (size_t i = 0; i < old_inputs->count; i++) {
        const uint32_t file = version_file(&recompiles->files, old_inputs->items[i]);
        VECTOR_EXTEND(old, (size_t)file + 1);
        old->items[file] = old_inputs->items[i];
    }
    recompiles->edited.count = 0;
    for (size_t i = 0; i < new_inputs->count; i++) {
        const uint32_t file = version_file(&recompiles->files, new_inputs->items[i]);
        if (file < old->count && old->items[file] && old->items[file] != new_inputs->items[i])
            VECTOR_PUSH(&recompiles->edited, file);
    }
    for (size_t i = 0; i < old_inputs->count; i++)
        old->items[version_file(&recompiles->files, old_inputs->items[i])] = 0;
}

void recompiles_add_edits(struct recompiles *recompiles, const struct ids *old_inputs,
                          const struct ids *new_inputs, int64_t total_us)
{
    list_edited(recompiles, old_inputs, new_inputs);
    const int64_t count = (int64_t)recompiles->edited.count;
    if (!count)
        add_cost(&recompiles->by_reason[RECOMPILE_NO_EDIT], total_us);
    for (int64_t i = 0; i < count; i++) {
        const uint32_t file = recompiles->edited.items[i];
        VECTOR_EXTEND(&recompiles->by_file, (size_t)file + 1);
        add_cost(&recompiles->by_file.items[file], total_us / count + (i < total_us % count));
    }
}

void recompiles_release(struct recompiles *recompiles)
{
    free(recompiles->by_file.items);
    free(recompiles->old_versions.items);
    free(recompiles->edited.items);
}
