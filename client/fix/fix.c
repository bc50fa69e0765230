/* `fix`. */
#include "buildtally/file.h"
#include "buildtally/format.h"
#include "draw/draw.h"
#include "driver.h"
#include "fix/order.h"
#include "fix/source_text.h"
#include "fix/sources_only.h"
#include "output.h"
#include "trial/sandbox.h"
#include "trial/trial.h"

struct fix {
    const struct request *request;
    struct runner runner;
    struct patch patch;
    struct findings findings;
};

/* Without -C, the daemon chooses as it does for every command. */
static const char *find_build(const struct request *request, struct arena *arena, struct error *err)
{
    if (request->options[OPTION_DIRECTORY])
        return request_path(request, request->options[OPTION_DIRECTORY], arena);
    const struct request watch = request_for_command(request, COMMAND_WATCH);
    struct reply reply = {0};
    const char *path =
        trial_ask(&watch, &reply, err) ? arena_string(arena, json_text_of(reply.facts, "path")) : NULL;
    reply_release(&reply);
    return path;
}

/* Being stopped is no failure: what was proved until then is the result. */
static bool search_cmake_project(struct fix *fix, const char *build, struct error *err)
{
    struct search search = {fix->request, &fix->runner, fix->patch.arena, &fix->patch,
                            .findings = &fix->findings};
    const bool ok = search_begin(&search, build, err) && try_changes_in_order(&search, err);
    search_end(&search);
    if (sandbox_gap())
        VECTOR_PUSH(&fix->findings.notes, sandbox_gap());
    if (ok || err->code != ERROR_CANCELLED)
        return ok;
    fix->findings.stopped = runner_stop_reason(&fix->runner);
    return true;
}

static void mark_for_review(struct fix *fix)
{
    struct error unfit;
    for (const struct line_edit *edit = fix->patch.edits.items; edit < VECTOR_END(&fix->patch.edits);
         edit++) {
        const char *text = patch_original(&fix->patch, edit->file, &unfit);
        if (!edit->is_insertion && text && source_has_branches(text) &&
            !strings_contain(&fix->findings.to_review, edit->file))
            VECTOR_PUSH(&fix->findings.to_review, edit->file);
    }
}

static bool write_patch(struct fix *fix, const char *destination, struct error *err)
{
    const char *path = path_join(fix->patch.arena, fix->runner.scratch.directory, "patch");
    struct buffer diff = {0};
    patch_write_diff(&fix->patch, &diff);
    const bool ok = file_replace(path, buffer_slice(&diff), err) && output_deliver(path, destination, err);
    free(diff.items);
    return ok;
}

static bool conclude(struct fix *fix, struct error *err)
{
    const char *destination = fix->request->options[OPTION_OUTPUT];
    struct reply reply = {0};
    if (fix->findings.kept.count && !write_patch(fix, destination, err))
        return false;
    mark_for_review(fix);
    findings_describe(&fix->findings, destination, fix->patch.root, &reply);
    if (fix->findings.stopped)
        reply_say(&reply, BLOCK_NOTE, "%s, so not every change was tried", fix->findings.stopped);
    if (fix->findings.stopped && !fix->runner.is_interrupted)
        reply_say(&reply, BLOCK_HINT, "allow more with --time, such as --time 30m");
    draw_reply(output_is_stdout(destination) ? stderr : stdout, &reply, format_of(fix->request));
    reply_release(&reply);
    return true;
}

/* So that a mistyped name does not cost the whole search. */
static bool check_destination(const struct request *request, struct arena *arena, struct error *err)
{
    const char *destination = request->options[OPTION_OUTPUT];
    const char *path = request_path(request, destination, arena);
    return output_is_stdout(destination) ||
           (file_is_directory(path_parent(arena, path)) && !file_is_directory(path)) ||
           error_set(err, ERROR_USAGE,
                     "cannot write '%s': it is a directory, or its directory does not exist", destination);
}

bool drive_fix(const struct request *request, int *exit_status, struct error *err)
{
    struct fix fix = {.request = request};
    struct arena *arena = &fix.runner.scratch.arena;
    int64_t limit_us = 0;
    if (request->options[OPTION_TIME] && parse_duration(request->options[OPTION_TIME], &limit_us))
        fix.runner.deadline_us = clock_steady_us() + limit_us;
    fix.patch.arena = arena;
    *exit_status = 0;
    bool ok = scratch_open(&fix.runner.scratch, err) && check_destination(request, arena, err);
    const char *build = ok ? find_build(request, arena, err) : NULL;
    ok = build &&
         (project_is_cmake(build, arena)
              ? search_cmake_project(&fix, build, err)
              : fix_sources_only(request, &fix.runner, &fix.patch, &fix.findings, err)) &&
         conclude(&fix, err);
    (void)fflush(stdout);
    findings_release(&fix.findings);
    patch_release(&fix.patch);
    /* Takes up a second Ctrl-C, which would otherwise fail a command that has finished. */
    (void)runner_is_stopped(&fix.runner);
    scratch_close(&fix.runner.scratch);
    return ok;
}
