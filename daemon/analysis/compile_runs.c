#include "analysis/compile_runs.h"

/* Longer than most links and generators, which fill the pauses within a run. */
enum { LONGEST_PAUSE_US = 60000000 };

int64_t compile_runs_busiest_build(const struct state_entries *units)
{
    struct map positions = {0};
    VECTOR(int64_t) compiled_us = {0};
    int64_t busiest = 0;
    int64_t most_us = -1;
    for (const struct state_entry *unit = units->items; unit < VECTOR_END(units); unit++) {
        const uint32_t position =
            index_intern(&positions, digest_pair((uint64_t)unit->compile.build, 0), positions.count);
        VECTOR_EXTEND(&compiled_us, (size_t)position + 1);
        compiled_us.items[position] += unit->compile.total_us;
        busiest = compiled_us.items[position] > most_us ? unit->compile.build : busiest;
        most_us = max_i64(most_us, compiled_us.items[position]);
    }
    free(compiled_us.items);
    map_release(&positions);
    return busiest;
}

static int compare_starts(const void *left, const void *right)
{
    const struct step *a = left;
    const struct step *b = right;
    return a->start_us != b->start_us ? compare_i64(a->start_us, b->start_us) : strcmp(a->output, b->output);
}

/* With times since 1970. */
static struct step *list_steps(const struct state_entries *ran, const struct state_entries *units,
                               struct arena *arena)
{
    struct map positions = {0};
    for (size_t i = 0; i < units->count; i++)
        index_put(&positions, digest_pair((uint64_t)units->items[i].unit, 0), i);
    struct step *steps = arena_alloc(arena, ran->count, sizeof *steps);
    for (size_t i = 0; i < ran->count; i++) {
        const struct state_entry *entry = &ran->items[i];
        const struct compile *compile = &entry->compile;
        steps[i] = (struct step){
            entry->name,       compile->kind == COMPILE_LINK ? STEP_LINK : STEP_COMPILE,
            compile->began_us, compile->began_us + compile->total_us,
            .node = NO_INDEX,  .unit = index_get(&positions, digest_pair((uint64_t)entry->unit, 0))};
    }
    map_release(&positions);
    memory_sort(steps, ran->count, sizeof *steps, compare_starts);
    return steps;
}

struct steps compile_runs_make(const struct state_entries *ran, const struct state_entries *units,
                               struct arena *arena)
{
    struct step *steps = list_steps(ran, units, arena);
    struct step_run *runs = arena_alloc(arena, ran->count, sizeof *runs);
    size_t run_count = 0;
    for (size_t i = 0; i < ran->count; i++) {
        const struct step_run *last = run_count ? &runs[run_count - 1] : NULL;
        if (!last || steps[i].start_us > last->began_us + last->length_us + LONGEST_PAUSE_US)
            runs[run_count++] = (struct step_run){steps[i].start_us, .first_step = i};
        struct step_run *run = &runs[run_count - 1];
        steps[i].run = (uint32_t)run_count - 1;
        steps[i].start_us -= run->began_us;
        steps[i].end_us -= run->began_us;
        run->length_us = max_i64(run->length_us, steps[i].end_us);
        run->step_count++;
    }
    for (size_t i = 0; i < run_count; i++)
        steps_share_wall_time(steps + runs[i].first_step, runs[i].step_count);
    return (struct steps){runs, steps, .run_count = run_count, .count = ran->count};
}
