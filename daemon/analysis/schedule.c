#include "analysis/schedule.h"

enum { STEP_RESOLUTION_US = 1000, LONGEST_PAUSE_US = 1000000 };

struct planner {
    struct schedule schedule;
    int64_t run_began_us;
    struct map steps_by_name;
};

static void add_run(struct planner *planner, const struct schedule_input *input)
{
    const struct step *first = input->steps->items + input->run->first_step;
    planner->run_began_us = input->run->began_us;
    for (const struct step *step = first; step < first + input->run->step_count; step++) {
        if (input->only_units && step->unit == NO_INDEX)
            continue;
        const char *name = step_name(step, input->units);
        index_put(&planner->steps_by_name, digest_text(name), planner->schedule.run.count);
        VECTOR_PUSH(&planner->schedule.run,
                    (struct placed_step){name, step->kind, step->start_us, .end_us = step->end_us});
    }
}

/* How long after the step the trace began. */
static int64_t lag_us(const struct planner *planner, const struct placed_step *step,
                      const struct state_entry *entry)
{
    return entry->compile.began_us - planner->run_began_us - step->start_us;
}

/* A unit may have been compiled many times; its step gets the compile that is nearest in time. Returns the
 * one that is left without a step, or NULL. */
static const struct state_entry *match_step(struct planner *planner, const struct state_entry *entry)
{
    const uint32_t position = index_get(&planner->steps_by_name, digest_text(entry->name));
    struct placed_step *step = position == NO_INDEX ? NULL : &planner->schedule.run.items[position];
    if (!step || entry->compile.total_us > step->end_us - step->start_us + STEP_RESOLUTION_US)
        return entry;
    const struct state_entry *rival = step->entry;
    if (rival && llabs(lag_us(planner, step, rival)) <= llabs(lag_us(planner, step, entry)))
        return entry;
    const int64_t room_us = step->end_us - step->start_us - entry->compile.total_us;
    step->entry = entry;
    step->compile_start_us = step->start_us + max_i64(0, min_i64(lag_us(planner, step, entry), room_us));
    return rival;
}

static void place_entries(struct planner *planner, const struct state_entries *entries, enum step_kind kind)
{
    for (size_t i = 0; i < entries->count; i++) {
        const struct state_entry *left = match_step(planner, &entries->items[i]);
        if (left)
            VECTOR_PUSH(&planner->schedule.others,
                        (struct placed_step){left->name, kind, left->compile.began_us,
                                             left->compile.began_us + left->compile.total_us, .entry = left});
    }
}

static int compare_starts(const void *a, const void *b)
{
    const struct placed_step *left = a;
    const struct placed_step *right = b;
    const int by_start = compare_i64(left->start_us, right->start_us);
    return by_start ? by_start : strcmp(left->name, right->name);
}

/* Moves the steps to begin at `first_start_us`, and cuts each idle stretch to LONGEST_PAUSE_US. */
static void shorten_pauses(struct placed_steps *steps, int64_t first_start_us)
{
    int64_t shift_us = steps->count ? steps->items[0].start_us - first_start_us : 0;
    int64_t busy_until_us = first_start_us;
    for (struct placed_step *step = steps->items; step < VECTOR_END(steps); step++) {
        shift_us += max_i64(0, step->start_us - shift_us - busy_until_us - LONGEST_PAUSE_US);
        step->compile_start_us = step->start_us -= shift_us;
        step->end_us -= shift_us;
        busy_until_us = max_i64(busy_until_us, step->end_us);
    }
}

/* Gives each step the first lane that is free. Returns when the last one ends. */
static int64_t assign_lanes(struct placed_steps *steps)
{
    VECTOR(int64_t) busy_until_us = {0};
    int64_t end_us = 0;
    for (struct placed_step *step = steps->items; step < VECTOR_END(steps); step++) {
        while (step->lane < busy_until_us.count && busy_until_us.items[step->lane] > step->start_us)
            step->lane++;
        VECTOR_EXTEND(&busy_until_us, (size_t)step->lane + 1);
        busy_until_us.items[step->lane] = step->end_us;
        end_us = max_i64(end_us, step->end_us);
    }
    steps->lanes = (uint32_t)busy_until_us.count;
    free(busy_until_us.items);
    return end_us;
}

struct schedule schedule_make(const struct schedule_input *input, struct arena *arena)
{
    struct planner planner = {0};
    struct schedule *schedule = &planner.schedule;
    if (input->run)
        add_run(&planner, input);
    place_entries(&planner, input->units, STEP_COMPILE);
    place_entries(&planner, input->links, STEP_LINK);
    map_release(&planner.steps_by_name);
    VECTOR_SORT(&schedule->run, compare_starts);
    VECTOR_SORT(&schedule->others, compare_starts);
    shorten_pauses(&schedule->others, assign_lanes(&schedule->run));
    assign_lanes(&schedule->others);
    arena_adopt(arena, schedule->run.items);
    arena_adopt(arena, schedule->others.items);
    return *schedule;
}
