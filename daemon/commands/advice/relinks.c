#include "commands/advice/relinks.h"

/* A counting sort of the inputs by the edge that makes them. */
static void list_readers(struct relinks *relinks, const struct ninja_graph *graph)
{
    uint32_t *first = relinks->first_reader =
        arena_alloc(&relinks->arena, graph->edges.count + 1, sizeof *first);
    relinks->readers = arena_alloc(&relinks->arena, graph->inputs.count, sizeof *relinks->readers);
    for (const struct ninja_edge *edge = graph->edges.items; edge < VECTOR_END(&graph->edges); edge++)
        for (uint32_t i = 0; i < edge->trigger_count; i++)
            first[graph->inputs.items[edge->first_input + i]]++;
    for (size_t i = 1; i <= graph->edges.count; i++)
        first[i] += first[i - 1];
    for (uint32_t number = 0; number < graph->edges.count; number++) {
        const struct ninja_edge *edge = &graph->edges.items[number];
        for (uint32_t i = 0; i < edge->trigger_count; i++)
            relinks->readers[--first[graph->inputs.items[edge->first_input + i]]] = number;
    }
}

static void group_objects(struct relinks *relinks, const struct ninja_graph *graph)
{
    struct map groups_by_readers = {0};
    VECTOR_EXTEND(&relinks->objects, 1);
    for (uint32_t edge = 1; edge < graph->edges.count; edge++) {
        const struct state_entry *unit = steps_unit(relinks->steps, graph->edges.items[edge].output);
        if (!unit)
            continue;
        const uint32_t first = relinks->first_reader[edge];
        const struct digest readers =
            digest_of(relinks->readers + first, (relinks->first_reader[edge + 1] - first) * sizeof first, 0);
        const uint32_t group = map_intern(&groups_by_readers, readers, (uint32_t)relinks->objects.count);
        if (group == relinks->objects.count)
            VECTOR_PUSH(&relinks->objects, edge);
        relinks->groups[unit - relinks->steps->selection->units.items] = group;
    }
    map_release(&groups_by_readers);
}

void relinks_open(struct relinks *relinks, const struct steps *steps)
{
    *relinks = (struct relinks){.steps = steps};
    relinks->groups = arena_alloc(&relinks->arena, steps->selection->units.count, sizeof *relinks->groups);
    if (!steps->has_graph || !steps->has_log)
        return;
    relinks->last_walks = arena_alloc(&relinks->arena, steps->graph.edges.count, sizeof *relinks->last_walks);
    list_readers(relinks, &steps->graph);
    group_objects(relinks, &steps->graph);
}

/* Compiles are left to the dependencies: a generator that runs again mostly writes what it wrote before. */
static int64_t visit_readers(struct relinks *relinks, uint32_t edge, uint32_t walk)
{
    const struct steps *steps = relinks->steps;
    int64_t time_us = 0;
    for (uint32_t i = relinks->first_reader[edge]; i < relinks->first_reader[edge + 1]; i++) {
        const uint32_t reader = relinks->readers[i];
        const char *output = steps->graph.edges.items[reader].output;
        const bool is_new = relinks->last_walks[reader] != walk;
        relinks->last_walks[reader] = walk;
        if (!is_new || steps_kind(steps, output) == STEP_COMPILE)
            continue;
        const struct ninja_step *step = ninja_log_find(&steps->log, output);
        time_us += step ? step_duration_us(step) : 0;
        VECTOR_PUSH(&relinks->pending, reader);
    }
    return time_us;
}

int64_t relinks_time_us(struct relinks *relinks, const struct ids *groups)
{
    if (!groups->count)
        return 0;
    const uint32_t next = (uint32_t)relinks->times_us.count + 1;
    const uint32_t walk = map_intern(
        &relinks->times_by_set, digest_of(groups->items, groups->count * sizeof *groups->items, 0), next);
    if (walk == next) {
        int64_t time_us = 0;
        for (size_t i = 0; i < groups->count; i++)
            VECTOR_PUSH(&relinks->pending, relinks->objects.items[groups->items[i]]);
        while (relinks->pending.count)
            time_us += visit_readers(relinks, relinks->pending.items[--relinks->pending.count], walk);
        VECTOR_PUSH(&relinks->times_us, time_us);
    }
    return relinks->times_us.items[walk - 1];
}

void relinks_close(struct relinks *relinks)
{
    free(relinks->objects.items);
    free(relinks->pending.items);
    free(relinks->times_us.items);
    map_release(&relinks->times_by_set);
    arena_release(&relinks->arena);
}
