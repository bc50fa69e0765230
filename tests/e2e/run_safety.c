/* A build under `run` ends as it would have, whatever happens to the recording. */
#include "support/daemon.h"
#include "support/recorded.h"

#include <signal.h>

/* Leaves clang waiting for the rest of its source, with the number of the step's first process in $!. */
#define START_WAITING(compiler) "mkfifo fifo.c; " compiler " -c fifo.c -o fifo.o & exec 3>fifo.c\n"
/* ccache forks a supervisor, and its child becomes the compiler. */
#define SUPERVISED_CLANG "CCACHE_DISABLE=1 ccache clang-19"

START_TEST(a_failed_compile_keeps_its_status_and_its_message)
{
    write_text("tree/bad.c", "int bad = ;\n");
    ck_assert_int_eq(recorded_attempt("clang-19 -c bad.c").status, 1);
    ck_assert_str_eq(read_text("stderr"), attempt("cd tree && clang-19 -c bad.c").err);
    ck_assert_int_eq(json_integer(recorded_steps(), "0.status"), 1);
}
END_TEST

START_TEST(a_signal_reaches_the_compiler_and_its_caller_sees_it)
{
    recorded_attempt(START_WAITING(SUPERVISED_CLANG) "kill -TERM $!; wait $! || echo $?");
    ck_assert_str_eq(read_text("stdout"), "143\n");
    ck_assert_int_eq(json_integer(recorded_steps(), "0.status"), 128 + SIGTERM);
}
END_TEST

START_TEST(a_signal_for_the_whole_group_leaves_no_temporary_file)
{
    recorded_attempt(START_WAITING("setsid env " SUPERVISED_CLANG) "kill -TERM -$!; wait $! || echo $?; ls");
    ck_assert_str_eq(read_text("stdout"), "143\na.c\na.h\nb.c\nfifo.c\n");
}
END_TEST

START_TEST(a_killed_supervisor_takes_the_compiler_with_it)
{
    /* Writing fails once the pipe has no reader. */
    recorded_attempt(
        START_WAITING(SUPERVISED_CLANG) "kill -KILL $!; trap '' PIPE; while echo >&3; do :; done; echo gone");
    ck_assert_str_eq(read_text("stdout"), "gone\n");
}
END_TEST

START_TEST(a_directory_that_goes_in_mid_compile_fails_nothing)
{
    recorded_run(START_WAITING("clang-19") "rmdir ../steps; echo 'int i;' >&3; exec 3>&-; wait $!\n"
                                           "clang-19 -c a.c; test -s fifo.o; mkdir ../steps");
}
END_TEST

START_TEST(a_full_disk_fails_nothing_and_keeps_no_half_files)
{
    if (!enter_private_namespaces())
        return;
    shell("mkdir steps && mount -t tmpfs -o size=16k tmpfs steps");
    recorded_run("cat /dev/zero >../steps/filler 2>/dev/null || :; clang-19 -c a.c; clang-14 -c b.c");
    const char *left = shell("ls steps && umount -l steps");
    ck_assert_str_eq(left, "filler");
}
END_TEST

START_TEST(odd_surroundings_fail_nothing)
{
    const cJSON *steps = recorded_run("clang-19 -c a.c <&- >&- 2>&-\n"
                                      "env --ignore-signal=CHLD clang-19 -c b.c\n"
                                      "(ulimit -f 4; clang-19 -c b.c)\n"
                                      "echo 'int i;' | clang-14 -x c -c - -o /dev/null");
    ck_assert_str_eq(recorded_lines(steps),
                     "clang-19 -c a.c | 1 deps\nclang-19 -c b.c | 1 deps\n"
                     "clang-19 -c b.c | 0 note\nclang-14 -x c -c - -o /dev/null | 1 deps\n");
}
END_TEST

START_TEST(options_in_a_named_pipe_are_left_for_the_compiler)
{
    recorded_run("mkfifo options; echo '-c b.c' >options & timeout 60 clang-19 @options; test -s b.o");
}
END_TEST

START_TEST(programs_with_a_sanitizer_still_start)
{
    write_text("tree/plain.c", "int main(void) { return 0; }\n");
    write_text("tree/own.c", "const char *__asan_default_options(void) { return \"\"; }\n");
    shell(
        "cd tree && gcc -fsanitize=address plain.c -o plain && gcc -fsanitize=address plain.c own.c -o own");
    recorded_run("./own; ASAN_OPTIONS=detect_leaks=0 ./plain");
}
END_TEST

START_TEST(programs_of_32_bits_start_without_a_warning)
{
    if (attempt("test -x /lib32/libc.so.6").status != 0) {
        test_skip("there is no 32-bit C library");
        return;
    }
    recorded_run("/lib32/libc.so.6");
}
END_TEST

START_TEST(the_users_own_preload_stays_and_a_nested_run_records_once)
{
    const char *nested =
        "LD_PRELOAD=libm.so.6:$LD_PRELOAD buildtally run -- "
        "env BUILDTALLY_STEPS=$BUILDTALLY_STEPS sh -c 'echo \"<$LD_PRELOAD>\"; clang-19 -c a.c' 2>&1";
    ck_assert_str_eq(recorded_lines(recorded_run(nested)), "clang-19 -c a.c | 1 deps\n");
    ck_assert_str_eq(shell("grep -c '^<libm.so.6:[^:]*recorder.so>$' stdout"), "1");
}
END_TEST

START_TEST(a_process_that_outlives_the_run_records_nothing)
{
    recorded_run("mkfifo go; (read line <go; clang-19 -c a.c; touch done) &");
    shell("echo >tree/go");
    wait_until("test -e tree/done");
    ck_assert_str_eq(shell("ls steps; cat stderr"), "");
}
END_TEST

START_TEST(it_may_be_installed_under_a_path_with_spaces)
{
    shell("mkdir -p 'a b/bin' && cp '" BIN_DIR "'/buildtally '" BIN_DIR "'/buildtallyd 'a b/bin' && "
          "cp -a '" BIN_DIR "/../lib' 'a b'");
    const char *path = arena_format(&scratch, "%s/a b/bin:%s", test_directory(), getenv("PATH"));
    ck_assert_int_eq(setenv("PATH", path, true), 0);
    const cJSON *steps = recorded_run("clang-19 -c a.c; rm \"${LD_PRELOAD%/?LIB/*}\"");
    ck_assert_str_eq(recorded_lines(steps), "clang-19 -c a.c | 1 deps\n");

    shell("rm -r 'a b/lib'");
    const struct outcome without = recorded_attempt("clang-19 -c a.c");
    ck_assert_int_eq(without.status, 0);
    ck_assert_contains(without.err, "warning: tracing is not turned on");
}
END_TEST

/* The daemon is stopped again before the compile, so that it takes no record away. */
START_TEST(steps_are_recorded_once_a_late_daemon_has_answered)
{
    const pid_t pid = daemon_pid();
    write_text("tree/a.c", "int a;\n");
    write_text("script", "kill -CONT $1; until grep -qa BUILDTALLY_STEPS $BUILDTALLY_RUN; do :; done\n"
                         "kill -STOP $1; clang-19 -c a.c; ls $BUILDTALLY_HOME/*-steps; kill -CONT $1");
    ck_assert_int_eq(kill(pid, SIGSTOP), 0);
    ck_assert_contains(shell("cd tree && buildtally run -- sh ../script %d", pid), ".step");
}
END_TEST

SUITE("run_safety", a_failed_compile_keeps_its_status_and_its_message,
      a_signal_reaches_the_compiler_and_its_caller_sees_it,
      a_signal_for_the_whole_group_leaves_no_temporary_file, a_killed_supervisor_takes_the_compiler_with_it,
      a_directory_that_goes_in_mid_compile_fails_nothing, a_full_disk_fails_nothing_and_keeps_no_half_files,
      odd_surroundings_fail_nothing, options_in_a_named_pipe_are_left_for_the_compiler,
      programs_with_a_sanitizer_still_start, programs_of_32_bits_start_without_a_warning,
      the_users_own_preload_stays_and_a_nested_run_records_once,
      a_process_that_outlives_the_run_records_nothing, it_may_be_installed_under_a_path_with_spaces,
      steps_are_recorded_once_a_late_daemon_has_answered)
