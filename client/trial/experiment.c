#include "trial/experiment.h"

#include "draw/visible.h"

#include <inttypes.h>

enum side { SIDE_WITHOUT, SIDE_WITH, SIDE_COUNT };

struct experiment {
    struct workshop workshop;
    struct reply *plan;
    const cJSON *units;
    struct batch batch; /* By unit, then side. */
};

/* Clang warns when a precompiled header was made without the overlay. */
static struct compile_job make_job(const cJSON *unit, const char *overlay, struct arena *arena)
{
    const char *const added[] = {"-ivfsoverlay", overlay, "-Wno-unknown-warning-option", "-Wno-pch-vfs-diff"};
    struct compile_job job = {.directory = json_text_of(unit, "directory")};
    const cJSON *word = NULL;
    cJSON_ArrayForEach (word, cJSON_GetObjectItemCaseSensitive(unit, "arguments"))
        VECTOR_PUSH(&job.arguments, word->valuestring);
    for (size_t i = 0; i < COUNT_OF(added); i++)
        VECTOR_PUSH(&job.arguments, added[i]);
    arena_adopt(arena, (void *)job.arguments.items);
    return job;
}

static bool prepare(struct experiment *experiment, const struct cut_lines *cuts, struct error *err)
{
    struct workshop *workshop = &experiment->workshop;
    const char *without = overlay_write(workshop, "without", cuts, false, err);
    const char *with = without ? overlay_write(workshop, "with", cuts, true, err) : NULL;
    if (!with)
        return false;
    struct compile_job *job = experiment->batch.jobs =
        arena_alloc(&workshop->arena, experiment->batch.count, sizeof *job);
    const cJSON *unit = NULL;
    cJSON_ArrayForEach (unit, experiment->units) {
        job[SIDE_WITHOUT] = make_job(unit, without, &workshop->arena);
        job[SIDE_WITH] = make_job(unit, with, &workshop->arena);
        job += SIDE_COUNT;
    }
    return true;
}

/* An error is the line's doing only if the unit compiles with it. */
static bool blame(struct experiment *experiment, struct verdict *verdict, struct error *err)
{
    const size_t position = (size_t)(experiment->batch.failed - experiment->batch.jobs);
    const size_t unit = position / SIDE_COUNT;
    struct batch control = {.jobs = &experiment->batch.jobs[unit * SIDE_COUNT + SIDE_WITH],
                            .count = 1,
                            .activity = experiment->batch.activity,
                            .marker = OVERLAY_MARKER};
    verdict->is_reached = true;
    verdict->failed_unit = json_text_of(cJSON_GetArrayItem(experiment->units, (int)unit), "unit");
    verdict->error = arena_string(&experiment->plan->arena, experiment->batch.failed->failure);
    if (position % SIDE_COUNT == SIDE_WITHOUT && !batch_run(&experiment->workshop, &control, err))
        return false;
    const struct compile_job *broken =
        position % SIDE_COUNT == SIDE_WITH ? experiment->batch.failed : control.failed;
    if (!broken)
        return true;
    error_set(err, ERROR_BAD_INPUT, "'%s' does not compile even with the line: %s", verdict->failed_unit,
              broken->failure);
    return error_hint(err,
                      "build the project first, so that generated and precompiled headers are up to date");
}

static void measure(const struct experiment *experiment, struct verdict *verdict)
{
    const struct compile_job *job = experiment->batch.jobs;
    const cJSON *unit = NULL;
    cJSON_ArrayForEach (unit, experiment->units) {
        const double weight = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(unit, "weight"));
        verdict->saving_us += (int64_t)(weight * (double)(job[SIDE_WITH].cpu_us - job[SIDE_WITHOUT].cpu_us));
        verdict->is_reached |= job[SIDE_WITHOUT].has_read_marker;
        job += SIDE_COUNT;
    }
}

static struct verdict read_plan(struct reply *plan, size_t tried)
{
    struct verdict verdict = {.file = json_text_of(plan->facts, "file"),
                              .include = json_text_of(plan->facts, "include"),
                              .line = json_integer_of(plan->facts, "line"),
                              .units = json_integer_of(plan->facts, "units"),
                              .tried = (int64_t)tried,
                              .predicted_us = json_integer_of(plan->facts, "predicted_us"),
                              .total_us = json_integer_of(plan->facts, "total_us")};
    verdict.place = arena_format(&plan->arena, "%s:%" PRId64, verdict.file, verdict.line);
    return verdict;
}

bool experiment_run(struct reply *plan, struct cut_lines *gone, bool shows_progress, struct verdict *verdict,
                    struct error *err)
{
    const cJSON *units = cJSON_GetObjectItemCaseSensitive(plan->facts, "jobs");
    const size_t count = (size_t)cJSON_GetArraySize(units);
    struct experiment experiment = {
        .plan = plan, .units = units, .batch = {.count = count * SIDE_COUNT, .marker = OVERLAY_MARKER}};
    *verdict = read_plan(plan, count);
    experiment.batch.activity = shows_progress ? arena_format(&plan->arena, "trying %s: compile",
                                                              visible_line(&plan->arena, verdict->place))
                                               : NULL;
    VECTOR_PUSH(gone,
                (struct cut_line){json_text_of(plan->facts, "path"),
                                  cJSON_GetObjectItemCaseSensitive(plan->facts, "aliases"), verdict->line});
    const bool ok = workshop_open(&experiment.workshop, err) && prepare(&experiment, gone, err) &&
                    batch_run(&experiment.workshop, &experiment.batch, err) &&
                    (!experiment.batch.failed || blame(&experiment, verdict, err));
    if (ok && !experiment.batch.failed)
        measure(&experiment, verdict);
    gone->count -= !ok || !verdict_is_good(verdict);
    workshop_close(&experiment.workshop);
    return ok;
}
