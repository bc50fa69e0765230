#include "trial/experiment.h"

#include "buildtally/environment.h"
#include "buildtally/file.h"
#include "buildtally/recorder.h"
#include "trial/object_compare.h"

enum side { SIDE_BEFORE, SIDE_AFTER, SIDE_COUNT };

/* What is to be done next for a unit, in this order. */
enum stage { STAGE_SCAN, STAGE_OBJECT, STAGE_COMPARE, STAGE_DONE };

struct run {
    const struct experiment *experiment;
    struct outcome *outcome;
    struct arena *arena; /* The outcome's. */
    struct scratch scratch;
    const char *overlays[SIDE_COUNT];
    enum stage *stages;     /* By unit. */
    size_t *batch_units;    /* The unit of each group in the running batch. */
    enum overlay_use *uses; /* By edit, for the current compile. */
    bool *is_reached;       /* By edit. */
    const char *doubt, *difference;
    struct error failure; /* Of a visitor. */
};

static void add_words(struct strings *words, const char *const *more)
{
    for (; *more; more++)
        VECTOR_PUSH(words, *more);
}

static bool has_word(const struct strings *words, const char *word)
{
    for (size_t i = 0; i < words->count; i++)
        if (text_same(words->items[i], word))
            return true;
    return false;
}

/* `cc` and `c++` are told by the file that they lead to. */
bool compile_job_is_gcc(const struct compile_job *command, struct arena *arena)
{
    const char *program = command->arguments.items[0];
    if (text_is_any(path_base(program), ANY_OF("cc", "c++"))) {
        const char *path = strchr(program, '/')
                               ? path_join(arena, command->directory, program)
                               : environment_find_program(environment_of_process(arena), program, arena);
        program = path ? path_resolve(arena, path) : program;
    }
    return !strstr(path_base(program), "clang") &&
           (strstr(path_base(program), "gcc") || strstr(path_base(program), "g++"));
}

static void add_gcc_overlay(struct run *run, struct compile_job *job, enum stage stage, enum side side)
{
    struct arena *arena = &run->scratch.arena;
    struct strings environment = {0};
    for (size_t i = 0; i < job->environment.count; i++)
        VECTOR_PUSH(&environment, job->environment.items[i]);
    VECTOR_PUSH(&environment,
                arena_format(arena, OVERLAY_LIST "=%s", overlay_list_path(run->overlays[side], arena)));
    arena_adopt(arena, (void *)environment.items);
    job->environment = environment;
    VECTOR_PUSH(&job->arguments, "-c");
    if (stage == STAGE_COMPARE)
        add_words(&job->arguments, object_compare_flags);
}

/* A scan has no overlay and no option of clang's own, as the unit may be one of GCC's. */
static struct compile_job make_job(struct run *run, const struct compile_job *command, enum stage stage,
                                   enum side side)
{
    struct arena *arena = &run->scratch.arena;
    struct compile_job job = {.directory = command->directory, .environment = command->environment};
    const bool is_gcc = compile_job_is_gcc(command, arena);
    /* The daemon asks for a precompiled header's text in clang's way. GCC reads the text without these. */
    for (size_t i = 0; i < command->arguments.count; i++)
        if (!is_gcc || !text_is_any(command->arguments.items[i], ANY_OF("-Xclang", "-fpch-preprocess")))
            VECTOR_PUSH(&job.arguments, command->arguments.items[i]);
    if (stage != STAGE_SCAN && is_gcc) {
        add_gcc_overlay(run, &job, stage, side);
        arena_adopt(arena, (void *)job.arguments.items);
        return job;
    }
    if (stage != STAGE_SCAN || has_word(&command->arguments, "-fmodules"))
        VECTOR_PUSH(&job.arguments,
                    arena_format(arena, "-fmodules-cache-path=%s/modules-%d", run->scratch.directory, side));
    if (stage == STAGE_SCAN)
        add_words(&job.arguments, ANY_OF("-E", "-w"));
    else /* Clang warns when a precompiled header was made without the overlay. */
        add_words(&job.arguments,
                  ANY_OF("-c", "-ivfsoverlay", run->overlays[side], "-Wno-unknown-warning-option",
                         "-Wno-pch-vfs-diff", "-fno-crash-diagnostics", "-Qunused-arguments"));
    /* The optimiser would mix <iostream>'s initialiser with others, and it adds nothing to the comparison. */
    if (stage == STAGE_COMPARE)
        add_words(&job.arguments, ANY_OF("-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-g0", "-w",
                                         "-fdiscard-value-names", "-fno-coverage-mapping"));
    arena_adopt(arena, (void *)job.arguments.items);
    return job;
}

/* Records why the result is undecided. Returns true, so that the batch goes on. */
static bool mark_undecided(struct run *run, const struct experiment_unit *unit, const char *what,
                           const char *detail)
{
    if (!run->doubt)
        run->doubt =
            arena_format(run->arena, "%s %s%s%s", unit->name, what, detail ? ": " : "", detail ? detail : "");
    return true;
}

/* Returns the highest use of an edit that is being tried. */
static enum overlay_use find_uses(struct run *run, const struct experiment_unit *unit, const char *depfile)
{
    const struct edits *edits = &run->experiment->edits;
    struct error err = {0};
    enum overlay_use highest = OVERLAY_FILE_UNREAD;
    if (!overlay_find_uses(edits, unit->command.directory, depfile, run->uses, &err))
        mark_undecided(run, unit, "left no list of the files that it read", err.message);
    for (size_t i = run->experiment->settled; i < edits->count; i++) {
        run->is_reached[i] |= run->uses[i] == OVERLAY_LINE_REACHED;
        highest = run->uses[i] > highest ? run->uses[i] : highest;
    }
    return highest;
}

static bool take_scan(void *context, size_t group, const struct compile_result *results)
{
    struct run *run = context;
    const size_t position = run->batch_units[group];
    const struct experiment_unit *unit = &run->experiment->units[position];
    const bool is_affected =
        !results->failure && find_uses(run, unit, results->depfile) != OVERLAY_FILE_UNREAD;
    run->stages[position] = is_affected ? STAGE_OBJECT : STAGE_DONE;
    run->outcome->found_units += is_affected;
    return !results->failure ||
           mark_undecided(run, unit, "may be affected, and cannot be preprocessed", results->failure);
}

/* Reads both sides' outputs. A failure makes the result undecided. Free the buffers even then. */
static bool read_outputs(struct run *run, const struct experiment_unit *unit,
                         const struct compile_result *results, struct buffer *outputs)
{
    struct error err = {0};
    if (file_read(results[SIDE_BEFORE].output, 0, &outputs[SIDE_BEFORE], &err) &&
        file_read(results[SIDE_AFTER].output, 0, &outputs[SIDE_AFTER], &err))
        return true;
    mark_undecided(run, unit, "left no output to compare", err.message);
    return false;
}

static bool objects_differ(struct run *run, const struct experiment_unit *unit,
                           const struct compile_result *results)
{
    struct buffer objects[SIDE_COUNT] = {0};
    const bool differ =
        read_outputs(run, unit, results, objects) &&
        (!objects[SIDE_BEFORE].count || objects[SIDE_BEFORE].count != objects[SIDE_AFTER].count ||
         memcmp(objects[SIDE_BEFORE].items, objects[SIDE_AFTER].items, objects[SIDE_AFTER].count) != 0);
    free(objects[SIDE_BEFORE].items);
    free(objects[SIDE_AFTER].items);
    return differ;
}

static bool take_broken_unit(struct run *run, const struct experiment_unit *unit, const char *failure)
{
    if (unit->may_be_unaffected)
        return mark_undecided(run, unit, "is affected, and cannot be compiled", failure);
    error_set(&run->failure, ERROR_BAD_INPUT, "'%s' does not compile even with the line: %s", unit->name,
              failure);
    return error_hint(&run->failure,
                      "build the project first, so that generated and precompiled headers are up to date");
}

static bool take_objects(void *context, size_t group, const struct compile_result *results)
{
    struct run *run = context;
    struct outcome *outcome = run->outcome;
    const size_t position = run->batch_units[group];
    const struct experiment_unit *unit = &run->experiment->units[position];
    run->stages[position] = STAGE_DONE;
    if (results[SIDE_BEFORE].failure)
        return take_broken_unit(run, unit, results[SIDE_BEFORE].failure);
    if (results[SIDE_AFTER].failure) {
        outcome->failed_unit = outcome->witness = unit->name;
        outcome->error = arena_string(run->arena, results[SIDE_AFTER].failure);
        return false;
    }
    outcome->saving_us +=
        (int64_t)(unit->weight * (double)(results[SIDE_BEFORE].cpu_us - results[SIDE_AFTER].cpu_us));
    if (find_uses(run, unit, results[SIDE_AFTER].depfile) == OVERLAY_BYPASSED)
        mark_undecided(run, unit, "reads the file through a link, where it did not see the edit", NULL);
    if (!unit->makes_pch && objects_differ(run, unit, results))
        run->stages[position] = STAGE_COMPARE;
    return true;
}

/* These two return what differs. Where they cannot tell, they mark the result as undecided. */
static const char *compare_ir(struct run *run, const struct experiment_unit *unit,
                              const struct compile_result *results)
{
    struct buffer texts[SIDE_COUNT] = {0};
    const char *difference = NULL;
    if (read_outputs(run, unit, results, texts) &&
        ir_compare(buffer_text(&texts[SIDE_BEFORE]), buffer_text(&texts[SIDE_AFTER]), &difference,
                   run->arena) == CODE_UNDECIDED)
        mark_undecided(run, unit, "gives no LLVM IR to compare", NULL);
    free(texts[SIDE_BEFORE].items);
    free(texts[SIDE_AFTER].items);
    return difference;
}

static const char *compare_objects(struct run *run, const struct experiment_unit *unit,
                                   const struct compile_result *results)
{
    const char *difference = NULL;
    struct error err = {0};
    if (!object_compare(results[SIDE_BEFORE].output, results[SIDE_AFTER].output, &difference, run->arena,
                        &err))
        mark_undecided(run, unit, "gives another object, which cannot be compared", err.message);
    return difference;
}

static bool take_comparison(void *context, size_t group, const struct compile_result *results)
{
    struct run *run = context;
    const struct experiment_unit *unit = &run->experiment->units[run->batch_units[group]];
    const char *failure =
        results[SIDE_BEFORE].failure ? results[SIDE_BEFORE].failure : results[SIDE_AFTER].failure;
    if (failure)
        return mark_undecided(run, unit, "cannot be compiled for the comparison", failure);
    const char *difference = compile_job_is_gcc(&unit->command, &run->scratch.arena)
                                 ? compare_objects(run, unit, results)
                                 : compare_ir(run, unit, results);
    run->difference = difference ? arena_format(run->arena, "in %s, %s", unit->name, difference) : NULL;
    run->outcome->witness = difference ? unit->name : NULL;
    return !difference;
}

static bool run_stage(struct run *run, enum stage stage, struct error *err)
{
    static batch_visitor *const visitors[] = {take_scan, take_objects, take_comparison};
    static const char *const verbs[] = {"scan", "compile", "compare"};
    const struct experiment *experiment = run->experiment;
    struct arena *arena = &run->scratch.arena;
    struct compile_job *jobs = arena_alloc(arena, experiment->unit_count * SIDE_COUNT, sizeof *jobs);
    struct batch batch = {.jobs = jobs,
                          .width = stage == STAGE_SCAN ? 1 : SIDE_COUNT,
                          .visit = visitors[stage],
                          .context = run};
    batch.activity =
        experiment->activity ? arena_format(arena, "%s: %s", experiment->activity, verbs[stage]) : NULL;
    for (size_t i = 0; i < experiment->unit_count; i++) {
        if (run->stages[i] != stage)
            continue;
        for (enum side side = 0; side < batch.width; side++)
            *jobs++ = make_job(run, &experiment->units[i].command, stage, side);
        run->batch_units[batch.groups++] = i;
    }
    if (!batch_run(&run->scratch, &batch, err))
        return false;
    if (run->failure.code)
        *err = run->failure;
    return !run->failure.code;
}

static bool prepare(struct run *run, struct error *err)
{
    const struct experiment *experiment = run->experiment;
    const struct edits *edits = &experiment->edits;
    struct arena *arena = &run->scratch.arena;
    run->stages = arena_alloc(arena, experiment->unit_count, sizeof *run->stages);
    run->batch_units = arena_alloc(arena, experiment->unit_count, sizeof *run->batch_units);
    run->uses = arena_alloc(arena, edits->count, sizeof *run->uses);
    run->is_reached = arena_alloc(arena, edits->count, sizeof *run->is_reached);
    for (size_t i = 0; i < experiment->unit_count; i++)
        run->stages[i] = experiment->units[i].may_be_unaffected ? STAGE_SCAN : STAGE_OBJECT;
    bool has_gcc = false;
    for (size_t i = 0; i < experiment->unit_count; i++)
        has_gcc |= compile_job_is_gcc(&experiment->units[i].command, arena);
    if (has_gcc && !overlay_link_library(&run->scratch, err))
        return false;
    run->overlays[SIDE_BEFORE] = overlay_write(&run->scratch, "before", edits, experiment->settled, err);
    if (run->overlays[SIDE_BEFORE])
        run->overlays[SIDE_AFTER] = overlay_write(&run->scratch, "after", edits, edits->count, err);
    return run->overlays[SIDE_AFTER] != NULL;
}

static void conclude(const struct run *run)
{
    struct outcome *outcome = run->outcome;
    bool is_each_reached = true;
    for (size_t i = run->experiment->settled; i < run->experiment->edits.count; i++)
        is_each_reached &= run->is_reached[i];
    outcome->is_reached = is_each_reached || outcome->error || run->difference;
    outcome->reason = outcome->error ? NULL : run->difference ? run->difference : run->doubt;
    if (run->difference)
        outcome->code = CODE_DIFFERENT;
    else if (is_each_reached && !outcome->error && !run->doubt)
        outcome->code = CODE_SAME;
}

bool experiment_run(const struct experiment *experiment, struct outcome *outcome, struct arena *arena,
                    struct error *err)
{
    struct run run = {.experiment = experiment, .outcome = outcome, .arena = arena};
    *outcome = (struct outcome){.code = CODE_UNDECIDED};
    bool ok = scratch_open(&run.scratch, err) && prepare(&run, err);
    for (enum stage stage = 0; ok && !outcome->error && stage < STAGE_DONE; stage++)
        ok = run_stage(&run, stage, err);
    if (ok)
        conclude(&run);
    scratch_close(&run.scratch);
    return ok;
}
