#include "fix/search.h"

#include "buildtally/file.h"
#include "buildtally/format.h"
#include "fix/edit_cost.h"
#include "trial/trial.h"

#include <stdio.h>

enum {
    DEFAULT_BUILDS = 6,
    LEAST_DEFAULT_US = 10 * SECOND_US,
    LEAST_SAVING_PERCENT = 4, /* Of the build before it; less may be noise. */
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

bool search_ask(struct search *search, struct error *err)
{
    const struct request request = request_about_proof(search, COMMAND_ADVISE);
    search->has_asked = true;
    return proposals_ask(&request, &search->proposals, search->arena, err);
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

bool search_measure(struct search *search, struct change change, bool *is_kept, struct error *err)
{
    const int64_t before_us = search->findings->after_us;
    struct program_result build;
    struct objects objects = {0};
    const char *failure = NULL;
    *is_kept = false;
    if (!patch_apply(search->patch, search->measured.source, false, err) ||
        !tree_build_clean(&search->measured, "measuring", &build, err))
        return false;
    if (!build.succeeded)
        failure = output_first_error(build.output, search->arena);
    else if (build.cpu_us > before_us - before_us * LEAST_SAVING_PERCENT / 100)
        failure = arena_format(search->arena, "not measurably faster, at %s against %s",
                               format_time(build.cpu_us).text, format_time(before_us).text);
    else if (!tree_list_objects(&search->measured, &objects, err) || !run_test(search, &failure, err))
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
