#include "commands/views/schedule.h"

#include "base/map.h"
#include "commands/views/inquiry.h"

enum { LOG_RESOLUTION_US = 1000, LONGEST_PAUSE_US = 1000000 };

struct planner {
    struct schedule schedule;
    int64_t run_began_us;
    struct map steps_by_name; /* Positions from 1. */
};

static void read_run(struct query *query, struct planner *planner)
{
    struct reply reply = {0};
    struct error no_log = {0};
    const bool ok = inquiry_ask(query, (struct inquiry){COMMAND_TIMELINE, .limit = "0"}, &reply, &no_log);
    const struct table *steps = ok ? reply_find_table(&reply, "rows") : NULL;
    for (size_t i = 0; steps && i < table_row_count(steps); i++) {
        const int64_t start_us = table_cell(steps, i, "start_us").integer;
        const struct job job = {arena_string(query->arena, table_cell(steps, i, "name").text),
                                arena_string(query->arena, table_cell(steps, i, "kind").text), start_us,
                                .end_us = start_us + table_cell(steps, i, "duration_us").integer};
        VECTOR_PUSH(&planner->schedule.run, job);
        map_put(&planner->steps_by_name, digest_text(job.name), (uint32_t)i + 1);
    }
    planner->run_began_us = json_integer_of(reply.facts, "began_us");
    reply_release(&reply);
}

static int64_t lag_us(const struct planner *planner, const struct job *step, const struct state_entry *entry)
{
    return entry->compile.began_us - planner->run_began_us - step->start_us;
}

/* A unit may have been compiled many times; its step gets the compile that is nearest in time. Returns the
 * one that is left without a step, or NULL. */
static const struct state_entry *give_step(struct planner *planner, const struct state_entry *entry)
{
    const uint32_t position = map_get(&planner->steps_by_name, digest_text(entry->name));
    struct job *step = position ? &planner->schedule.run.items[position - 1] : NULL;
    if (!step || entry->compile.total_us > step->end_us - step->start_us + LOG_RESOLUTION_US)
        return entry;
    const struct state_entry *rival = step->entry;
    if (rival && llabs(lag_us(planner, step, rival)) <= llabs(lag_us(planner, step, entry)))
        return entry;
    const int64_t room_us = step->end_us - step->start_us - entry->compile.total_us;
    step->entry = entry;
    step->compile_start_us = step->start_us + max_i64(0, min_i64(lag_us(planner, step, entry), room_us));
    return rival;
}

static void place_entries(struct planner *planner, const struct state_entries *entries, const char *kind)
{
    for (size_t i = 0; i < entries->count; i++) {
        const struct state_entry *left = give_step(planner, &entries->items[i]);
        if (left)
            VECTOR_PUSH(&planner->schedule.others,
                        (struct job){left->name, kind, left->compile.began_us,
                                     left->compile.began_us + left->compile.total_us, .entry = left});
    }
}

static int compare_starts(const void *a, const void *b)
{
    const struct job *left = a;
    const struct job *right = b;
    const int by_start = compare_i64(left->start_us, right->start_us);
    return by_start ? by_start : strcmp(left->name, right->name);
}

static void close_pauses(struct jobs *jobs, int64_t first_start_us)
{
    int64_t shift_us = jobs->count ? jobs->items[0].start_us - first_start_us : 0;
    int64_t busy_until_us = first_start_us;
    for (struct job *job = jobs->items; job < VECTOR_END(jobs); job++) {
        shift_us += max_i64(0, job->start_us - shift_us - busy_until_us - LONGEST_PAUSE_US);
        job->compile_start_us = job->start_us -= shift_us;
        job->end_us -= shift_us;
        busy_until_us = max_i64(busy_until_us, job->end_us);
    }
}

/* Returns when the last job ends. */
static int64_t assign_lanes(struct jobs *jobs)
{
    VECTOR(int64_t) busy_until_us = {0};
    int64_t end_us = 0;
    for (struct job *job = jobs->items; job < VECTOR_END(jobs); job++) {
        while (job->lane < busy_until_us.count && busy_until_us.items[job->lane] > job->start_us)
            job->lane++;
        VECTOR_EXTEND(&busy_until_us, (size_t)job->lane + 1);
        busy_until_us.items[job->lane] = job->end_us;
        end_us = max_i64(end_us, job->end_us);
    }
    jobs->lanes = (uint32_t)busy_until_us.count;
    free(busy_until_us.items);
    return end_us;
}

struct schedule schedule_make(struct query *query, const struct selection *selection)
{
    struct planner planner = {0};
    struct schedule *schedule = &planner.schedule;
    read_run(query, &planner);
    place_entries(&planner, &selection->units, "compile");
    place_entries(&planner, &selection->links, "link");
    map_release(&planner.steps_by_name);
    VECTOR_SORT(&schedule->run, compare_starts);
    VECTOR_SORT(&schedule->others, compare_starts);
    close_pauses(&schedule->others, assign_lanes(&schedule->run));
    assign_lanes(&schedule->others);
    arena_adopt(query->arena, schedule->run.items);
    arena_adopt(query->arena, schedule->others.items);
    return *schedule;
}
