#include "analysis/impact.h"

#include "analysis/timeline.h"

#include <assert.h>

static int compare_groups(const void *a, const void *b)
{
    return compare_i64(((const struct impact_unit *)a)->group, ((const struct impact_unit *)b)->group);
}

void impact_open(struct impact *impact, const struct steps *steps, const struct state_entries *units,
                 uint32_t last_file)
{
    struct arena arena = {0};
    const int64_t *times_us = timeline_unit_times_us(steps, units, &arena);
    *impact = (struct impact){0};
    downstream_open(&impact->downstream, steps, units->count);
    for (uint32_t i = 0; i < units->count; i++)
        VECTOR_PUSH(&impact->units, (struct impact_unit){i, impact->downstream.groups[i], times_us[i]});
    VECTOR_SORT(&impact->units, compare_groups);
    VECTOR_EXTEND(&impact->by_file, (size_t)last_file + 1);
    arena_release(&arena);
}

uint32_t impact_next_unit(const struct impact *impact)
{
    const size_t added = (size_t)impact->all.count;
    return added < impact->units.count ? impact->units.items[added].position : NO_INDEX;
}

/* Units come group by group, so a repeated group can only be the last one. */
static void add_dependent(struct dependent_units *dependents, const struct impact_unit *unit)
{
    struct ids *groups = &dependents->groups;
    dependents->count++;
    dependents->compile_us += unit->time_us;
    if (unit->group != NO_INDEX && (!groups->count || groups->items[groups->count - 1] != unit->group))
        VECTOR_PUSH(groups, unit->group);
}

void impact_add_unit(struct impact *impact, const struct ids *files)
{
    assert(impact_next_unit(impact) != NO_INDEX);
    const struct impact_unit *unit = &impact->units.items[impact->all.count];
    for (size_t i = 1; i < files->count; i++)
        if (files->items[i] < impact->by_file.count)
            add_dependent(&impact->by_file.items[files->items[i]], unit);
    add_dependent(&impact->all, unit);
}

static struct rebuild rebuild_of(struct impact *impact, const struct dependent_units *dependents)
{
    assert(impact_next_unit(impact) == NO_INDEX);
    const int64_t link_us = dependents->groups.count
                                ? downstream_time_us(&impact->downstream, &dependents->groups)
                                : FIGURE_UNKNOWN;
    return (struct rebuild){dependents->count, dependents->compile_us, link_us,
                            dependents->compile_us + max_i64(link_us, 0)};
}

struct rebuild impact_of_file(struct impact *impact, uint32_t file)
{
    assert(file < impact->by_file.count);
    return rebuild_of(impact, &impact->by_file.items[file]);
}

struct rebuild impact_of_all(struct impact *impact)
{
    return rebuild_of(impact, &impact->all);
}

void impact_close(struct impact *impact)
{
    for (size_t i = 0; i < impact->by_file.count; i++)
        free(impact->by_file.items[i].groups.items);
    free(impact->by_file.items);
    free(impact->all.groups.items);
    free(impact->units.items);
    downstream_close(&impact->downstream);
}
