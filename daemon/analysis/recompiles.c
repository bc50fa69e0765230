#include "analysis/recompiles.h"

static void add_cost(struct recompile_cost *cost, int64_t time_us)
{
    cost->total_us += time_us;
    cost->compiles++;
}

/* The position of the first write after `time_us`. */
static size_t first_write_after(const struct file_writes *writes, int64_t time_us)
{
    size_t low = 0;
    for (size_t high = writes->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (writes->items[middle].written_us <= time_us)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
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
    else if (previous->inputs != compile->inputs ||
             first_write_after(&recompiles->writes, previous->began_us) <
                 first_write_after(&recompiles->writes, compile->began_us))
        return false;
    add_cost(&recompiles->by_reason[reason], compile->total_us);
    return true;
}

static void set_old_versions(struct recompiles *recompiles, const struct ids *inputs, bool is_clearing)
{
    struct ids *old = &recompiles->old_versions;
    for (size_t i = 0; i < inputs->count; i++) {
        const uint32_t file = version_file(&recompiles->files, inputs->items[i]);
        VECTOR_EXTEND(old, (size_t)file + 1);
        old->items[file] = is_clearing ? 0 : inputs->items[i];
    }
}

static uint32_t old_version(const struct recompiles *recompiles, uint32_t file)
{
    return file < recompiles->old_versions.count ? recompiles->old_versions.items[file] : 0;
}

/* A file that is new to the unit came in through an edited one, so it is not listed. */
static void list_edited(struct recompiles *recompiles, const struct ids *new_inputs)
{
    for (size_t i = 0; i < new_inputs->count; i++) {
        const uint32_t file = version_file(&recompiles->files, new_inputs->items[i]);
        if (old_version(recompiles, file) && old_version(recompiles, file) != new_inputs->items[i])
            VECTOR_PUSH(&recompiles->edited, file);
    }
}

static void list_touched(struct recompiles *recompiles, int64_t after_us, int64_t until_us)
{
    const struct file_writes *writes = &recompiles->writes;
    for (size_t i = first_write_after(writes, after_us);
         i < writes->count && writes->items[i].written_us <= until_us; i++)
        if (old_version(recompiles, writes->items[i].file))
            VECTOR_PUSH(&recompiles->edited, writes->items[i].file);
    ids_sort_distinct(&recompiles->edited, 0);
}

void recompiles_add_edits(struct recompiles *recompiles, const struct compile *previous,
                          const struct compile *compile, const struct ids *old_inputs,
                          const struct ids *new_inputs)
{
    recompiles->edited.count = 0;
    set_old_versions(recompiles, old_inputs, false);
    list_edited(recompiles, new_inputs);
    const bool is_touch = !recompiles->edited.count;
    if (is_touch)
        list_touched(recompiles, previous->began_us, compile->began_us);
    set_old_versions(recompiles, old_inputs, true);

    const int64_t count = (int64_t)recompiles->edited.count;
    const int64_t total_us = compile->total_us;
    if (!count)
        add_cost(&recompiles->by_reason[RECOMPILE_NO_EDIT], total_us);
    for (int64_t i = 0; i < count; i++) {
        const uint32_t file = recompiles->edited.items[i];
        VECTOR_EXTEND(&recompiles->by_file, (size_t)file + 1);
        add_cost(&recompiles->by_file.items[file], total_us / count + (i < total_us % count));
        recompiles->by_file.items[file].touches += is_touch;
    }
}

void recompiles_release(struct recompiles *recompiles)
{
    free(recompiles->by_file.items);
    free(recompiles->old_versions.items);
    free(recompiles->edited.items);
}
