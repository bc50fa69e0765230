#include "fix/search.h"

#include "buildtally/file.h"
#include "buildtally/format.h"
#include "fix/edit_cost.h"
#include "trial/trial.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    DEFAULT_BUILDS = 6,
    LEAST_DEFAULT_US = 10 * SECOND_US,
    CLEAR_SAVING_PERCENT = 15, /* Repeats of one build differ by less. */
};

void search_say(const char *format, ...)
{
    struct arena arena = {0};
    va_list arguments;
    va_start(arguments, format);
    (void)fprintf(stderr, "buildtally: %s\n", arena_vformat(&arena, format, arguments));
    va_end(arguments);
    arena_release(&arena);
}

/* Sets `*failure` if the test fails. The time limit is for building, so it waits. */
static bool run_test(struct search *search, const char **failure, struct error *err)
{
    const char *command = search->request->options[OPTION_TEST];
    struct runner *runner = search->runner;
    const int64_t deadline_us = runner->deadline_us;
    struct program_result test;
    if (!command)
        return true;
    runner->deadline_us = 0;
    const bool ok = runner_run(
        runner,
        (struct program){ANY_OF("sh", "-c", command), search->measured.build, .may_write_anywhere = true},
        &test, err);
    runner->deadline_us = deadline_us ? deadline_us + test.wall_us : 0;
    if (!test.succeeded)
        *failure =
            arena_format(search->arena, "the test fails: %s", output_first_error(test.output, search->arena));
    return ok;
}

static bool measure_original(struct search *search, struct error *err)
{
    const int64_t began_us = clock_steady_us();
    struct program_result build;
    struct objects objects;
    const char *failure = NULL;
    search_say("building a copy of the project");
    if (!tree_create(&search->measured, "measured", &search->project, "", err) ||
        !tree_build(&search->measured, "1", "building", &build, err))
        return error_wrap(err, "cannot build a copy of the project");
    if (!build.succeeded)
        return error_set(err, ERROR_BAD_INPUT, "a copy of the project does not build: %s",
                         output_first_error(build.output, search->arena));
    search->build_wall_us = clock_steady_us() - began_us;
    search->findings->before_us = search->findings->after_us = build.cpu_us;
    if (!search->runner->deadline_us)
        search->runner->deadline_us =
            began_us + max_i64(DEFAULT_BUILDS * search->build_wall_us, LEAST_DEFAULT_US);
    if (!tree_list_objects(&search->measured, &objects, err) || !run_test(search, &failure, err))
        return false;
    search->exports = exports_read(&search->measured, &objects);
    search->typical_edits =
        typical_edits(&search->project.commits, &objects, &search->findings->typical_commits, search->arena);
    search->edit_us = edit_cost_us(&search->typical_edits, &objects, build.cpu_us);
    if (!failure)
        return true;
    error_set(err, ERROR_BAD_INPUT, "even without a change, %s", failure);
    return error_hint(err, "the command runs in the build directory of a copy, as 'ctest' expects");
}

static bool begin_proof(struct search *search, struct error *err)
{
    struct error lack = {0};
    const char *settings = proof_settings(&search->measured, &lack);
    if (!settings)
        return error_set(err, ERROR_USAGE,
                         "the proofs need clang or GCC, and the project uses another compiler");
    if (lack.code)
        VECTOR_PUSH(
            &search->findings->notes,
            arena_format(search->arena, "without traces, only --unity can find a change: %s", lack.message));
    search_say("a clean build takes %s of CPU time; building it again to compare code with",
               format_time(search->findings->before_us).text);
    return tree_create(&search->proof.tree, "proof", &search->project, settings, err) &&
           proof_begin(&search->proof, err);
}

bool search_begin(struct search *search, const char *build, struct error *err)
{
    search->measured.runner = search->proof.tree.runner = search->runner;
    if (!environment_find_program(search->request->environment, "ninja", search->arena))
        return error_set(err, ERROR_MISSING,
                         "'fix' builds its copy of the project with ninja, which is not on PATH");
    if (!project_read(&search->project, build, search->runner, err))
        return false;
    const char *top = search->project.top;
    search->patch->root = search->project.root;
    search->lists = arena_format(search->arena, "%s%sCMakeLists.txt", top, *top ? "/" : "");
    if (!search->project.git_directory)
        VECTOR_PUSH(&search->findings->notes, "git does not track the sources, so none of the project's own "
                                              "headers is known to be rarely edited and is precompiled");
    return patch_original(search->patch, search->lists, err) && measure_original(search, err) &&
           begin_proof(search, err) && search_ask(search, err);
}

static struct request request_about_proof(const struct search *search, enum command_id command)
{
    struct request request = *search->request;
    request.options[OPTION_DIRECTORY] = search->proof.tree.build;
    request.options[OPTION_SOURCE_ROOT] = search->proof.tree.source;
    return request_for_command(&request, command);
}

/* The daemon sees the files with their edits, and the patch numbers lines as in the originals. A proposal
 * that needs a line of the patch itself is left with none. */
static void renumber_lines(struct search *search, struct proposal *proposal)
{
    for (size_t i = 0; i < proposal->lines.count; i++) {
        const struct place place = place_of(proposal->lines.items[i], search->arena);
        const uint32_t line = patch_original_line(search->patch, place.file, place.line);
        const char *original = arena_format(search->arena, "%s:%" PRIu32, place.file, line);
        proposal->title =
            text_replace_all(proposal->title, proposal->lines.items[i], original, search->arena);
        proposal->lines.items[i] = original;
        proposal->lines.count = line ? proposal->lines.count : 0;
    }
}

bool search_ask(struct search *search, struct error *err)
{
    const struct request request = request_about_proof(search, COMMAND_ADVISE);
    struct program_result build;
    if (!patch_apply(search->patch, search->proof.tree.source, true, err) ||
        !tree_build(&search->proof.tree, "1", "tracing", &build, err))
        return false;
    search->has_asked = true;
    if (!proposals_ask(&request, &search->proposals, search->arena, err))
        return false;
    for (size_t i = 0; i < search->proposals.count; i++)
        renumber_lines(search, &search->proposals.items[i]);
    return true;
}

void search_end(struct search *search)
{
    struct request request = request_about_proof(search, COMMAND_UNWATCH);
    struct reply reply = {0};
    struct error err = {0};
    request.options[OPTION_DELETE] = "";
    if (search->has_asked && !trial_ask(&request, &reply, &err))
        search_say("the daemon still watches '%s': %s", search->proof.tree.build, err.message);
    reply_release(&reply);
    search_take_back(search);
    exports_release(&search->exports);
    proof_release(&search->proof);
    free((void *)search->borrowers.items);
    free((void *)search->pch_targets.items);
    free((void *)search->pch_sharers.items);
    free((void *)search->pch_exempt.items);
}

void search_take_back(struct search *search)
{
    search->patch->edits.count = search->kept_edits;
}

void search_add_cmake(struct search *search, const char *text)
{
    patch_add(search->patch, (struct line_edit){search->lists, LINE_AT_END, true,
                                                arena_format(search->arena, "\n%s", text)});
}

bool search_prove(struct search *search, enum leeway leeway, const char *failures,
                  struct objections *objections, struct error *err)
{
    objections->count = 0;
    return patch_apply(search->patch, search->proof.tree.source, true, err) &&
           proof_check(&search->proof, leeway, failures, objections, err);
}

void search_reject(struct search *search, struct change change, const char *reason)
{
    VECTOR_PUSH(&search->findings->rejected, (struct rejected_change){change.kind, change.title, reason});
    search_take_back(search);
}

static void keep(struct search *search, struct change change, const struct objects *objects, int64_t cpu_us)
{
    struct findings *findings = search->findings;
    const int64_t edit_us = edit_cost_us(&search->typical_edits, objects, cpu_us);
    VECTOR_PUSH(&findings->kept, (struct kept_change){change.kind, change.title, findings->after_us - cpu_us,
                                                      search->edit_us, edit_us});
    findings->after_us = cpu_us;
    search->edit_us = edit_us;
    search->kept_edits = search->patch->edits.count;
    search_say("kept; a clean build now takes %s", format_time(cpu_us).text);
}

static bool build_clean(struct search *search, struct program_result *build, struct error *err)
{
    return patch_apply(search->patch, search->measured.source, false, err) &&
           tree_build_clean(&search->measured, "measuring", build, err);
}

static bool saves(int64_t before_us, int64_t after_us, int64_t percent)
{
    return after_us <= before_us - before_us * percent / 100;
}

/* NULL, or why the saving does not count. */
static const char *judge_saving(const struct search *search, int64_t before_us, int64_t after_us)
{
    return saves(before_us, after_us, LEAST_SAVING_PERCENT)
               ? NULL
               : arena_format(search->arena, "not measurably faster, at %s against %s",
                              format_time(after_us).text, format_time(before_us).text);
}

/* The machine's speed drifts, so a small saving must also hold against a new build without the change. */
static bool confirm_saving(struct search *search, int64_t cpu_us, const char **failure, struct error *err)
{
    const size_t edits = search->patch->edits.count;
    struct program_result without;
    if (saves(search->findings->after_us, cpu_us, CLEAR_SAVING_PERCENT))
        return true;
    search_take_back(search);
    if (!build_clean(search, &without, err))
        return false;
    search->patch->edits.count = edits;
    *failure = without.succeeded ? judge_saving(search, without.cpu_us, cpu_us) : NULL;
    return true;
}

static bool check_outputs(struct search *search, struct objects *objects, const char **failure,
                          struct error *err)
{
    if (!tree_list_objects(&search->measured, objects, err))
        return false;
    const char *lost = exports_find_lost(&search->exports, &search->measured, objects);
    if (lost)
        *failure = arena_format(search->arena, "'%s' is no longer exported", lost);
    return lost || run_test(search, failure, err);
}

bool search_measure(struct search *search, struct change change, bool *is_kept, struct error *err)
{
    struct program_result build;
    struct objects objects = {0};
    *is_kept = false;
    if (!build_clean(search, &build, err))
        return false;
    const char *failure = build.succeeded ? judge_saving(search, search->findings->after_us, build.cpu_us)
                                          : output_first_error(build.output, search->arena);
    if (!failure && !check_outputs(search, &objects, &failure, err))
        return false;
    if (!failure && !change.is_variant && !confirm_saving(search, build.cpu_us, &failure, err))
        return false;
    *is_kept = !failure;
    if (failure)
        search_reject(search, change, failure);
    else
        keep(search, change, &objects, build.cpu_us);
    return true;
}

bool search_has_time_for(const struct search *search, double builds)
{
    return (double)(search->runner->deadline_us - clock_steady_us()) >=
           builds * (double)search->build_wall_us;
}
