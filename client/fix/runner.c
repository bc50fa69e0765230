#include "fix/runner.h"

#include "buildtally/file.h"
#include "buildtally/format.h"
#include "draw/progress.h"
#include "trial/sandbox.h"

#include <fcntl.h>
#include <unistd.h>

enum { TICK_NS = 200000000, GRACE_US = 3 * SECOND_US, TAIL_BYTES = 4096 };

static bool start(struct runner *runner, const struct program *program, int log, pid_t *pid,
                  struct error *err)
{
    const char *changes[] = {"NINJA_STATUS=[%f/%t] ", "GIT_OPTIONAL_LOCKS=0",
                             "LC_MESSAGES=C",         "LANGUAGE",
                             "CLICOLOR_FORCE",        "MAKEFLAGS"};
    const char *writable = runner->scratch.directory;
    const struct child_spec spec = {
        .words = program->words,
        .streams = {STREAM_NOTHING, log, program->hides_errors ? STREAM_NOTHING : log},
        .directory = program->directory,
        .environment = sandbox_environment(&(struct strings){changes, COUNT_OF(changes), 0}, writable,
                                           &runner->scratch.arena),
        .stands_apart = true};
    if (program->may_write_anywhere)
        return spawn(&spec, pid) || error_system(err, "cannot run '%s'", spec.words[0]);
    return sandbox_spawn(&spec, writable, pid, err);
}

static void show_progress(const char *activity, int log)
{
    char tail[TAIL_BYTES + 1] = "";
    const off_t size = lseek(log, 0, SEEK_CUR);
    if (pread(log, tail, TAIL_BYTES, max_i64(size - TAIL_BYTES, 0)) < 0)
        return;
    struct progress progress = {0};
    for (char *at = tail; (at = strchr(at, '['));) {
        const int64_t done = strtoll(at + 1, &at, 10);
        if (*at == '/' && done > 0)
            progress = (struct progress){done, strtoll(at + 1, &at, 10)};
    }
    const struct canvas canvas = canvas_of(stderr);
    if (progress.total >= progress.done && progress.done)
        progress_draw(&canvas, activity, progress);
}

static bool is_stopped(struct runner *runner, long wait_ns)
{
    const int signal = sigtimedwait(&runner->scratch.held, NULL, &(struct timespec){.tv_nsec = wait_ns});
    runner->is_interrupted |= signal > 0 && signal != SIGCHLD;
    runner->is_out_of_time |= runner->deadline_us && clock_steady_us() >= runner->deadline_us;
    return runner->is_interrupted || runner->is_out_of_time;
}

bool runner_is_stopped(struct runner *runner)
{
    return is_stopped(runner, 0);
}

const char *runner_stop_reason(const struct runner *runner)
{
    return runner->is_interrupted ? "interrupted" : runner->is_out_of_time ? "out of time" : NULL;
}

/* Ninja gives each compiler a process group of its own, so only ninja can end them. */
static void stop(struct runner *runner, pid_t pid)
{
    struct child_exit end;
    const int64_t until_us = clock_steady_us() + GRACE_US;
    (void)kill(-pid, SIGTERM);
    while (child_poll(&pid, &end) == CHILD_RUNNING && clock_steady_us() < until_us)
        (void)is_stopped(runner, TICK_NS);
    child_kill_group(pid);
}

static bool cancel(const struct runner *runner, struct error *err)
{
    return error_set(err, ERROR_CANCELLED, "%s", runner_stop_reason(runner));
}

static bool await(struct runner *runner, const char *activity, pid_t pid, int log, struct child_exit *end,
                  struct error *err)
{
    enum child_state state = CHILD_RUNNING;
    while ((state = child_poll(&pid, end)) == CHILD_RUNNING) {
        if (is_stopped(runner, TICK_NS)) {
            stop(runner, pid);
            return cancel(runner, err);
        }
        if (activity)
            show_progress(activity, log);
    }
    return state == CHILD_ENDED || error_system(err, "cannot wait for a program");
}

bool runner_run(struct runner *runner, struct program program, struct program_result *result,
                struct error *err)
{
    struct arena *arena = &runner->scratch.arena;
    *result = (struct program_result){.output = arena_string(arena, "")};
    if (runner_is_stopped(runner))
        return cancel(runner, err);
    const char *path = path_join(arena, runner->scratch.directory, "output.txt");
    const int log = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (log < 0)
        return error_system(err, "cannot write '%s'", path);
    const char *activity = canvas_is_capable(stderr) ? program.activity : NULL;
    const int64_t began_us = clock_steady_us();
    struct child_exit end = {0};
    struct buffer output = {0};
    pid_t pid = 0;
    const bool ok = start(runner, &program, log, &pid, err) && await(runner, activity, pid, log, &end, err) &&
                    file_read(path, 0, &output, err);
    (void)close(log);
    if (activity) {
        const struct canvas canvas = canvas_of(stderr);
        progress_erase(&canvas);
    }
    *result =
        (struct program_result){ok && !end.status && !end.signal, arena_adopt(arena, buffer_text(&output)),
                                end.cpu_us, clock_steady_us() - began_us};
    return ok;
}

bool runner_require(struct runner *runner, struct program program, struct program_result *result,
                    struct error *err)
{
    return runner_run(runner, program, result, err) &&
           (result->succeeded || error_set(err, ERROR_BAD_INPUT, "%s failed: %s", program.words[0],
                                           output_first_error(result->output, &runner->scratch.arena)));
}

const char *output_first_error(const char *output, struct arena *arena)
{
    char *rest = arena_string(arena, output);
    const char *last = "it printed nothing";
    for (const char *line = NULL; (line = text_next_line(&rest));) {
        if (text_starts(line, "CMake Error")) {
            const char *detail = text_next_line(&rest);
            return arena_format(arena, "%s %s", line, detail ? detail + strspn(detail, " ") : "");
        }
        if (strstr(line, "error: ") || strstr(line, "undefined reference") ||
            strstr(line, "multiple definition"))
            return line;
        last = *line && !text_starts(line, "ninja: build stopped") ? line : last;
    }
    return last;
}
