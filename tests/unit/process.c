#include "support/suite.h"

#include "buildtally/file.h"
#include "os/process.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static struct error err;

/* NULL on failure. */
static const char *shell(const char *script)
{
    struct buffer output = {0};
    const bool ok = process_capture((const char *[]){"sh", "-c", script, NULL},
                                    environment_of_process(&scratch), &output, &err);
    const char *text = arena_adopt(&scratch, buffer_text(&output));
    return ok ? text : NULL;
}

static void count_bytes(void *context, struct slice piece)
{
    *(size_t *)context += piece.length;
}

START_TEST(child_runs_in_the_root_with_only_the_settings_of_git)
{
    ck_assert(setenv("GIT_DIR", "elsewhere", 1) == 0 && setenv("GIT_CONFIG_COUNT", "0", 1) == 0);
    ck_assert(setenv("KEPT", "kept", 1) == 0 && setenv("LD_LIBRARY_PATH", ":/a::.:lib:/b:", 1) == 0);
    ck_assert_str_eq(shell("pwd; cat; echo \"[$GIT_DIR][$GIT_CONFIG_COUNT][$KEPT][$LD_LIBRARY_PATH]\""),
                     "/\n[][0][kept][/a:/b]\n");
}
END_TEST

START_TEST(large_streams_do_not_deadlock)
{
    const struct slice input = {arena_alloc(&scratch, 4 << 20, 1), 4 << 20};
    const char *argv[] = {"sh", "-c", "head -c 1000000 /dev/zero >&2; cat; exit 1", NULL};
    size_t received = 0;
    ck_assert(process_stream(argv, environment_of_process(&scratch), input, 1, count_bytes, &received, &err));
    ck_assert_uint_eq(received, input.length);
}
END_TEST

START_TEST(failures_name_their_cause)
{
    ck_assert(!shell("echo first >&2; echo second >&2; exit 1"));
    ck_assert_str_eq(err.message, "'sh' failed: first");
    ck_assert(!shell("exit 3"));
    ck_assert_contains(err.message, "status 3");
    ck_assert_int_eq(setenv("PATH", ":bin:usr/bin:/absent", 1), 0);
    ck_assert(!shell("true"));
    ck_assert_contains(err.message, "cannot run 'sh'");
}
END_TEST

START_TEST(child_gets_default_signals)
{
    ck_assert(signal(SIGPIPE, SIG_IGN) != SIG_ERR);
    ck_assert(!shell("kill -PIPE $$"));
    ck_assert_contains(err.message, "signal 13");
}
END_TEST

/* A process of that name, which lasts until it is killed or the test ends. */
static pid_t start(const char *name, const char *directory)
{
    int ready[2];
    ck_assert_int_eq(pipe2(ready, O_CLOEXEC), 0);
    const pid_t pid = fork();
    ck_assert_int_ge(pid, 0);
    if (pid == 0) {
        if (!prctl(PR_SET_PDEATHSIG, SIGKILL) && !prctl(PR_SET_NAME, name) && !chdir(directory) &&
            !close(ready[1]))
            pause();
        _exit(EXIT_FAILURE);
    }
    char byte = 0;
    ck_assert(close(ready[1]) == 0 && read(ready[0], &byte, 1) == 0 && close(ready[0]) == 0);
    return pid;
}

START_TEST(build_tool_is_found_by_where_it_works)
{
    write_text("a/b/build/sub/keep", "");
    const char *build = path_resolve(&scratch, path_join(&scratch, test_directory(), "a/b/build"));
    start("make", ".");
    start("ninja", "a/b");
    ck_assert(process_is_running(start("odd) Z (name", build)));
    ck_assert_int_eq(process_find_build_tool(build, 0), 0);
    const pid_t above = start("make", "a");
    ck_assert_int_eq(process_find_build_tool(build, 0), above);
    const pid_t oldest = start("ninja", "a/b/build/sub");
    ck_assert_int_eq(process_find_build_tool(build, 0), oldest);
    const pid_t younger = start("make", build);
    ck_assert_int_eq(process_find_build_tool(build, oldest), oldest);

    siginfo_t unreaped;
    ck_assert(kill(oldest, SIGKILL) == 0 && waitid(P_PID, oldest, &unreaped, WEXITED | WNOWAIT) == 0);
    ck_assert(!process_is_running(oldest));
    ck_assert_int_eq(process_find_build_tool(build, oldest), younger);
}
END_TEST

SUITE("process", child_runs_in_the_root_with_only_the_settings_of_git, large_streams_do_not_deadlock,
      failures_name_their_cause, child_gets_default_signals, build_tool_is_found_by_where_it_works)
