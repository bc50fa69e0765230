#include "trial/experiment.h"

#include "draw/visible.h"

#include <inttypes.h>

/* With few units, each is compiled several times and the fastest counts, as noise only ever adds. */
enum { LEAST_PAIRS = 6, MOST_ROUNDS = 3 };

enum side { SIDE_WITHOUT, SIDE_WITH, SIDE_COUNT };

struct experiment {
    struct workshop workshop;
    struct reply *plan;
    const cJSON *units;
    size_t unit_count, rounds;
    struct batch batch; /* By round, then unit, then side, so that the two sides meet the same load. */
};

static int64_t integer_of(const cJSON *object, const char *key)
{
    const cJSON *value = cJSON_GetObjectItemCaseSensitive(object, key);
    return cJSON_IsNumber(value) ? (int64_t)value->valuedouble : 0;
}

static struct compile_job *job_at(const struct experiment *experiment, size_t round, size_t unit,
                                  enum side side)
{
    return &experiment->batch.jobs[(round * experiment->unit_count + unit) * SIDE_COUNT + side];
}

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
    experiment->rounds =
        (size_t)max_i64(1, min_i64(MOST_ROUNDS, LEAST_PAIRS / max_i64((int64_t)experiment->unit_count, 1)));
    experiment->batch.count = experiment->rounds * experiment->unit_count * SIDE_COUNT;
    struct compile_job *job = experiment->batch.jobs =
        arena_alloc(&workshop->arena, experiment->batch.count, sizeof *job);
    for (size_t round = 0; round < experiment->rounds; round++) {
        const cJSON *unit = NULL;
        cJSON_ArrayForEach (unit, experiment->units) {
            job[SIDE_WITHOUT] = make_job(unit, without, &workshop->arena);
            job[SIDE_WITH] = make_job(unit, with, &workshop->arena);
            job += SIDE_COUNT;
        }
    }
    return true;
}

/* An error is the line's doing only if the unit compiles with it. */
static bool blame(struct experiment *experiment, struct verdict *verdict, struct error *err)
{
    const size_t position = (size_t)(experiment->batch.failed - experiment->batch.jobs);
    const size_t unit = position / SIDE_COUNT % experiment->unit_count;
    struct batch control = {.jobs = job_at(experiment, 0, unit, SIDE_WITH),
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

static int64_t fastest_us(const struct experiment *experiment, size_t unit, enum side side)
{
    int64_t least_us = INT64_MAX;
    for (size_t round = 0; round < experiment->rounds; round++)
        least_us = min_i64(least_us, job_at(experiment, round, unit, side)->cpu_us);
    return least_us;
}

static void measure(const struct experiment *experiment, struct verdict *verdict)
{
    size_t position = 0;
    const cJSON *unit = NULL;
    cJSON_ArrayForEach (unit, experiment->units) {
        const int64_t saved_us =
            fastest_us(experiment, position, SIDE_WITH) - fastest_us(experiment, position, SIDE_WITHOUT);
        verdict->saving_us +=
            (int64_t)((double)saved_us *
                      cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(unit, "weight")));
        verdict->is_reached |= job_at(experiment, 0, position++, SIDE_WITHOUT)->has_read_marker;
    }
}

static struct verdict read_plan(struct reply *plan, size_t tried)
{
    struct verdict verdict = {.file = json_text_of(plan->facts, "file"),
                              .include = json_text_of(plan->facts, "include"),
                              .line = integer_of(plan->facts, "line"),
                              .units = integer_of(plan->facts, "units"),
                              .tried = (int64_t)tried,
                              .predicted_us = integer_of(plan->facts, "predicted_us"),
                              .total_us = integer_of(plan->facts, "total_us")};
    verdict.place = arena_format(&plan->arena, "%s:%" PRId64, verdict.file, verdict.line);
    return verdict;
}

bool experiment_run(struct reply *plan, struct cut_lines *gone, bool shows_progress, struct verdict *verdict,
                    struct error *err)
{
    const cJSON *units = cJSON_GetObjectItemCaseSensitive(plan->facts, "jobs");
    struct experiment experiment = {.plan = plan,
                                    .units = units,
                                    .unit_count = (size_t)cJSON_GetArraySize(units),
                                    .batch.marker = OVERLAY_MARKER};
    *verdict = read_plan(plan, experiment.unit_count);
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
