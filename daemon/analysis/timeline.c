#include "analysis/timeline.h"

#include "analysis/critical_path.h"
#include "buildtally/file.h"

#include <assert.h>

enum {
    DATE_SLACK_US = 20000, /* A run is dated only to some milliseconds. */
    START_UP_US = 50000,
    START_UP_PERCENT = 5, /* Of the run, where that is more. */
};

static int64_t middle_us(const struct compile *compile)
{
    return compile->began_us + compile->total_us / 2;
}

bool timeline_run_holds(const struct step_run *run, const struct compile *compile)
{
    return run->began_us <= middle_us(compile) &&
           middle_us(compile) <= run->began_us + run->length_us + DATE_SLACK_US;
}

/* The run that made the unit's compile, or NO_INDEX. The runs of several build trees may overlap; where one
 * runs inside another, it begins later. None is longer than `longest`. */
static uint32_t run_of(const struct steps *steps, const struct step_run *longest,
                       const struct state_entry *unit)
{
    const struct step_run *runs = steps->runs;
    const int64_t time_us = middle_us(&unit->compile);
    uint32_t low = 0;
    for (uint32_t high = (uint32_t)steps->run_count; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        if (runs[middle].began_us <= time_us)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low && runs[low - 1].began_us + longest->length_us + DATE_SLACK_US >= time_us; low--) {
        const struct step_run *run = &runs[low - 1];
        if (timeline_run_holds(run, &unit->compile) &&
            (!run->tree || !*run->tree || path_below(run->tree, unit->trace)))
            return low - 1;
    }
    return NO_INDEX;
}

const struct step_run *timeline_busiest_run(const struct steps *steps, const struct state_entries *units)
{
    const struct step_run *longest = timeline_longest_run(steps);
    int64_t *compiled_us = memory_zeroed(steps->run_count, sizeof *compiled_us);
    for (size_t i = 0; i < units->count; i++) {
        const uint32_t run = run_of(steps, longest, &units->items[i]);
        if (run != NO_INDEX)
            compiled_us[run] += units->items[i].compile.total_us;
    }
    const struct step_run *busiest = NULL;
    int64_t most_us = 1;
    for (size_t i = 0; i < steps->run_count; i++) {
        busiest = compiled_us[i] >= most_us ? &steps->runs[i] : busiest;
        most_us = max_i64(most_us, compiled_us[i]);
    }
    free(compiled_us);
    return busiest;
}

const struct step_run *timeline_longest_run(const struct steps *steps)
{
    const struct step_run *longest = NULL;
    for (size_t i = 0; i < steps->run_count; i++)
        if (!longest || steps->runs[i].length_us >= longest->length_us)
            longest = &steps->runs[i];
    return longest;
}

static void add_up_steps(struct timeline *timeline)
{
    const int64_t length_us = timeline->run->length_us;
    const int64_t slice_us = timeline->slice_us = (length_us + TIMELINE_SLICES - 1) / TIMELINE_SLICES;
    int64_t idle_us = length_us;
    for (size_t i = 0; i < timeline->run->step_count; i++) {
        const struct step *step = &timeline->steps[i];
        timeline->work_us += step_duration_us(step);
        timeline->critical_us += timeline->is_critical[i] ? step_duration_us(step) : 0;
        timeline->link_wall_us += step->kind == STEP_LINK ? step->wall_us : 0;
        idle_us -= step->wall_us;
        for (int64_t slice = 0; slice < TIMELINE_SLICES; slice++)
            timeline->slice_work_us[slice] += max_i64(0, min_i64(step->end_us, (slice + 1) * slice_us) -
                                                             max_i64(step->start_us, slice * slice_us));
    }
    /* A build tool starts a step as soon as one ends, so a long idle time means that steps are missing. */
    if (idle_us > max_i64(length_us * START_UP_PERCENT / 100, START_UP_US))
        timeline->unexplained_us = idle_us;
}

static void count_compiles(struct timeline *timeline, const struct steps *steps,
                           const struct state_entries *units)
{
    const struct step_run *longest = timeline_longest_run(steps);
    const uint32_t own = (uint32_t)(timeline->run - steps->runs);
    for (const struct state_entry *unit = units->items; unit < VECTOR_END(units); unit++) {
        const uint32_t run = run_of(steps, longest, unit);
        if (run == NO_INDEX)
            continue;
        timeline->own_compiles += run == own;
        timeline->other_compiles += run != own;
        if (run > own && !timeline_run_holds(timeline->run, &unit->compile))
            timeline->later_build = max_i64(timeline->later_build, unit->compile.build);
    }
}

struct timeline timeline_make(const struct steps *steps, const struct step_run *run,
                              const struct state_entries *units, struct arena *arena)
{
    assert(run->first_step + run->step_count <= steps->count);
    struct timeline timeline = {run, steps->items + run->first_step,
                                .is_critical = critical_path_find(steps, run, arena)};
    add_up_steps(&timeline);
    count_compiles(&timeline, steps, units);
    return timeline;
}

const int64_t *timeline_unit_times_us(const struct steps *steps, const struct state_entries *units,
                                      struct arena *arena)
{
    int64_t *times_us = arena_alloc(arena, units->count, sizeof *times_us);
    for (size_t i = 0; i < units->count; i++)
        times_us[i] = units->items[i].compile.total_us;
    for (size_t i = 0; i < steps->count; i++) {
        const struct step *step = &steps->items[i];
        if (step->unit == NO_INDEX)
            continue;
        assert(step->unit < units->count);
        const struct compile *compile = &units->items[step->unit].compile;
        if (timeline_run_holds(&steps->runs[step->run], compile))
            times_us[step->unit] = max_i64(compile->total_us, step_duration_us(step));
    }
    return times_us;
}
