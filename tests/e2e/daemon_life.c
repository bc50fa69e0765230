/* Starting, being found, and ending. */
#include "buildtally/file.h"
#include "support/daemon.h"
#include "support/tiny_trace.h"

#include <signal.h>
#include <unistd.h>

static const char *in_home(const char *name)
{
    return path_join(&scratch, getenv("BUILDTALLY_HOME"), name);
}

static int64_t units_of_build(void)
{
    return json_integer(ask("-C build summary"), "units");
}

START_TEST(ten_racing_clients_share_one_daemon)
{
    write_plain_trace("build/a.json", 1000);
    for (int64_t round = 0; round < scaled(3, 50); round++) {
        shell("for i in {1..10}; do buildtally -C build status --json >$i.out 2>&1 & done; wait");
        const int64_t pid = daemon_pid();
        for (int i = 1; i <= 10; i++) {
            const char *text = read_text(arena_format(&scratch, "%d.out", i));
            cJSON *status = cJSON_Parse(text);
            ck_assert_msg(status, "%.1000s", text);
            ck_assert_int_eq(json_integer(status, "pid"), pid);
            cJSON_Delete(status);
        }
        /* Every other round finds the socket of a daemon that was killed. */
        daemon_signal((pid_t)pid, round % 2 ? SIGTERM : SIGKILL);
    }
    ck_assert_int_eq(strtoll(shell("grep -c started '%s'", in_home("daemon.log")), NULL, 10), scaled(3, 50));
}
END_TEST

START_TEST(a_file_in_the_place_of_the_socket_is_replaced)
{
    write_text(in_home("socket"), "stale");
    ck_assert_int_gt(daemon_pid(), 0);
}
END_TEST

START_TEST(a_home_too_long_for_a_socket_address_works)
{
    write_plain_trace("build/a.json", 1000);
    ck_assert_contains(shell("export BUILDTALLY_HOME=\"$PWD/$(printf 'long é%%.0s' {1..30})/home\"; "
                             "buildtally -C build summary && buildtally stop"),
                       "1 unit");
}
END_TEST

START_TEST(files_go_where_the_xdg_variables_say)
{
    const char *list =
        "buildtally -C build units >&2 && find home state run -mindepth 1 \\( -type s -o -name "
        "'*.db' \\) -printf '%y %h\\n' | sort; buildtally stop >&2";
    shell("mkdir home state run build");
    ck_assert_str_eq(shell("unset BUILDTALLY_HOME; export HOME=$PWD/home XDG_STATE_HOME=$PWD/state "
                           "XDG_RUNTIME_DIR=$PWD/run; %s",
                           list),
                     "f state/buildtally\ns run/buildtally");
    ck_assert_str_eq(shell("stat -c %%a state/buildtally run/buildtally && rm -r state/*"), "700\n700");
    ck_assert_str_eq(
        shell("unset BUILDTALLY_HOME XDG_RUNTIME_DIR; export HOME=$PWD/home XDG_STATE_HOME=relative; %s",
              list),
        "f home/.local/state/buildtally\ns home/.local/state/buildtally");
}
END_TEST

/* A login shell has XDG_RUNTIME_DIR, and cron has not. */
START_TEST(clients_with_and_without_a_runtime_directory_meet)
{
    shell("mkdir run; unset BUILDTALLY_HOME XDG_RUNTIME_DIR; export XDG_STATE_HOME=$PWD/state; "
          "XDG_RUNTIME_DIR=$PWD/run buildtally status >one; buildtally status >two; buildtally stop; cmp one "
          "two");
}
END_TEST

START_TEST(a_shared_directory_is_not_taken_over)
{
    shell("mkdir -m 1777 shared && mkdir -m 755 own own/spool && touch own/spool/letter");
    const struct outcome outcome = attempt("BUILDTALLY_HOME=shared buildtally status");
    ck_assert_int_eq(outcome.status, 2);
    ck_assert_contains(outcome.err, "is shared");
    shell("export BUILDTALLY_HOME=own; buildtally status && buildtally stop && test -e own/spool/letter");
    ck_assert_str_eq(shell("stat -c %%a shared own"), "1777\n700");
}
END_TEST

START_TEST(the_daemon_holds_nothing_of_its_caller)
{
    /* A pipe that it held would keep `cat` waiting. */
    const char *const starts[] = {"buildtally status", "buildtallyd"};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        shell("set -o pipefail; echo | %s 2>&1 7>&1 | timeout 60 cat", starts[i]);
        const pid_t pid = daemon_pid();
        ck_assert_str_eq(shell("readlink /proc/%d/{cwd,fd/0,fd/1,fd/2}", pid),
                         arena_format(&scratch, "/\n/dev/null\n/dev/null\n%s", in_home("daemon.log")));
        ck_assert_int_eq(getsid(pid), pid);
        shell("buildtally stop");
    }
}
END_TEST

START_TEST(in_the_foreground_it_logs_to_stderr_and_ends_cleanly)
{
    shell("(buildtallyd --foreground 2>log; echo $? >status) &");
    wait_until("grep -q started log");
    const struct outcome second = attempt("buildtallyd --foreground");
    ck_assert_int_eq(second.status, 2);
    ck_assert_contains(second.err, "already running");
    daemon_signal(daemon_pid(), SIGTERM);
    wait_until("test -s status");
    ck_assert_str_eq(read_text("status"), "0\n");
    ck_assert_contains(read_text("log"), "stopping");
    ck_assert(!file_exists(in_home("socket")) && !file_exists(in_home("daemon.log")));
}
END_TEST

START_TEST(sigterm_stores_what_was_written_before_it)
{
    shell("mkdir build && buildtally watch build");
    const char *database = database_of("build");
    const pid_t pid = daemon_pid();
    write_plain_trace("build/a.json", 1000);
    daemon_signal(pid, SIGTERM);
    ck_assert(!file_exists(arena_format(&scratch, "%s-wal", database)));
    ck_assert_str_eq(shell("sqlite3 '%s' 'SELECT total_us FROM units'", database), "1000");
}
END_TEST

START_TEST(the_log_names_bad_files_and_does_not_grow_without_end)
{
    shell("buildtally watch build && head -c 1100000 /dev/zero >>'%s'", in_home("daemon.log"));
    write_text("build/bad\n.json", "{\"traceEvents\":[?");
    ck_assert_int_eq(units_of_build(), 0);
    ck_assert_contains(read_text(in_home("daemon.log")), "left out 'bad?.json'");
    ck_assert_contains(read_text(in_home("daemon.log.old")), "started");
}
END_TEST

START_TEST(a_daemon_whose_socket_is_removed_makes_way)
{
    write_plain_trace("build/a.json", 1000);
    shell("buildtally watch build");
    const pid_t pid = daemon_pid();
    shell("rm '%s'", in_home("socket"));
    write_plain_trace("build/b.json", 1000);
    ck_assert_int_eq(json_integer(ask("status"), "directories.0.units"), 2);
    daemon_await_end(pid);
}
END_TEST

START_TEST(a_daemon_whose_state_is_removed_makes_way)
{
    write_plain_trace("build/a.json", 1000);
    for (int64_t round = 0; round < scaled(5, 100); round++) {
        ck_assert_int_eq(units_of_build(), 1);
        const pid_t pid = daemon_pid();
        shell("rm -rf \"$BUILDTALLY_HOME\"");
        ck_assert_int_eq(units_of_build(), 1);
        daemon_await_end(pid);
        ck_assert_str_eq(database_query("build", "PRAGMA integrity_check"), "ok");
    }
}
END_TEST

START_TEST(the_working_directory_picks_the_build_directory)
{
    ck_assert_contains(attempt("buildtally units").err, "no build directory is known");
    ck_assert_contains(attempt("buildtally -C typo units").err, "does not exist");
    ck_assert_contains(attempt("touch file && buildtally -C file units").err, "is not a directory");
    write_plain_trace("build/sub/a.json", 1000);
    write_plain_trace("other/a.json", 2000);
    shell("touch build/.ninja_log");
    ck_assert_int_eq(json_integer(ask("summary"), "total_us"), 1000);
    shell("buildtally watch other");
    ck_assert_contains(shell("cd build/sub && buildtally summary"), "1.0 ms compiling");
    ck_assert_contains(shell("cd other && buildtally summary"), "2.0 ms compiling");
    ck_assert_contains(attempt("buildtally summary").err, "/other', the last one built of 2");
}
END_TEST

SUITE("daemon life", ten_racing_clients_share_one_daemon, a_file_in_the_place_of_the_socket_is_replaced,
      a_home_too_long_for_a_socket_address_works, files_go_where_the_xdg_variables_say,
      clients_with_and_without_a_runtime_directory_meet, a_shared_directory_is_not_taken_over,
      the_daemon_holds_nothing_of_its_caller, in_the_foreground_it_logs_to_stderr_and_ends_cleanly,
      sigterm_stores_what_was_written_before_it, the_log_names_bad_files_and_does_not_grow_without_end,
      a_daemon_whose_socket_is_removed_makes_way, a_daemon_whose_state_is_removed_makes_way,
      the_working_directory_picks_the_build_directory)
