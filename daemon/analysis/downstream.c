#include "analysis/downstream.h"

/* Reverses the graph's edges, by a counting sort. */
static void list_readers(struct downstream *downstream, const struct steps *steps)
{
    uint32_t *first = arena_alloc(&downstream->arena, steps->node_count + 1, sizeof *first);
    uint32_t *readers = arena_alloc(&downstream->arena, steps->input_count, sizeof *readers);
    for (const struct step_node *node = steps->nodes; node < steps->nodes + steps->node_count; node++)
        for (uint32_t i = 0; i < node->trigger_count; i++)
            if (step_input(steps, node, i) != NO_INDEX)
                first[step_input(steps, node, i)]++;
    for (size_t i = 1; i <= steps->node_count; i++)
        first[i] += first[i - 1];
    for (const struct step_node *node = steps->nodes; node < steps->nodes + steps->node_count; node++)
        for (uint32_t i = 0; i < node->trigger_count; i++)
            if (step_input(steps, node, i) != NO_INDEX)
                readers[--first[step_input(steps, node, i)]] = (uint32_t)(node - steps->nodes);
    downstream->first_reader = first;
    downstream->readers = readers;
}

static void group_objects(struct downstream *downstream, const struct steps *steps)
{
    struct map groups_by_readers = {0};
    for (uint32_t node = 0; node < steps->node_count; node++) {
        if (steps->nodes[node].unit == NO_INDEX)
            continue;
        const uint32_t first = downstream->first_reader[node];
        const struct digest readers = digest_of(
            downstream->readers + first, (downstream->first_reader[node + 1] - first) * sizeof first, 0);
        const uint32_t group = index_intern(&groups_by_readers, readers, downstream->objects.count);
        if (group == downstream->objects.count)
            VECTOR_PUSH(&downstream->objects, node);
        downstream->groups[steps->nodes[node].unit] = group;
    }
    map_release(&groups_by_readers);
}

void downstream_open(struct downstream *downstream, const struct steps *steps, size_t unit_count)
{
    *downstream = (struct downstream){.steps = steps};
    downstream->groups = arena_alloc(&downstream->arena, unit_count, sizeof *downstream->groups);
    for (size_t i = 0; i < unit_count; i++)
        downstream->groups[i] = NO_INDEX;
    if (!steps->node_count || !steps->count)
        return;
    list_readers(downstream, steps);
    group_objects(downstream, steps);
}

/* Stops at compiles: a generator that runs again mostly writes what it wrote before. */
static int64_t visit_readers(struct downstream *downstream, uint32_t from, uint32_t walk)
{
    const struct steps *steps = downstream->steps;
    int64_t time_us = 0;
    for (uint32_t i = downstream->first_reader[from]; i < downstream->first_reader[from + 1]; i++) {
        const uint32_t reader = downstream->readers[i];
        const struct step_node *node = &steps->nodes[reader];
        if (node->kind == STEP_COMPILE || index_table_get(&downstream->last_walks, reader) == walk)
            continue;
        index_table_put(&downstream->last_walks, reader, walk);
        time_us += node->latest_step == NO_INDEX ? 0 : step_duration_us(&steps->items[node->latest_step]);
        VECTOR_PUSH(&downstream->pending, reader);
    }
    return time_us;
}

int64_t downstream_time_us(struct downstream *downstream, const struct ids *groups)
{
    const struct digest set = digest_of(groups->items, groups->count * sizeof *groups->items, 0);
    const uint32_t walk = index_intern(&downstream->walks_by_set, set, downstream->times_us.count);
    if (walk == downstream->times_us.count) {
        int64_t time_us = 0;
        for (size_t i = 0; i < groups->count; i++)
            VECTOR_PUSH(&downstream->pending, downstream->objects.items[groups->items[i]]);
        while (downstream->pending.count)
            time_us +=
                visit_readers(downstream, downstream->pending.items[--downstream->pending.count], walk);
        VECTOR_PUSH(&downstream->times_us, time_us);
    }
    return downstream->times_us.items[walk];
}

void downstream_close(struct downstream *downstream)
{
    free(downstream->objects.items);
    free(downstream->last_walks.items);
    free(downstream->pending.items);
    free(downstream->times_us.items);
    map_release(&downstream->walks_by_set);
    arena_release(&downstream->arena);
}
