/* Answers depend on who asks, and never on who started the daemon or on what a directory names. */
#include "buildtally/file.h"
#include "support/daemon.h"
#include "support/project.h"

#include <signal.h>
#include <unistd.h>

#define WITHOUT_TOOLS "PATH=/nonexistent " BIN_DIR "/buildtally"

static void write_marking_script(const char *path)
{
    write_text(path,
               arena_format(&scratch, "#!/bin/sh\necho \"$0\" >>'%s/marker'\nexit 1\n", test_directory()));
    shell("chmod +x '%s'", path);
}

static void ask_all_that_runs_git(const char *prefix)
{
    static const char *const questions[] = {"status", "log", "impact", "trend", "diff HEAD HEAD", "gc"};
    for (size_t i = 0; i < COUNT_OF(questions); i++)
        attempt("%s buildtally -C p/build %s", prefix, questions[i]);
}

START_TEST(the_settings_of_a_repository_run_nothing)
{
    project_create("p", "");
    write_marking_script("evil");
    shell("ninja -C p/build && cd p && blob=$(git rev-parse HEAD:h.h) && rm -f "
          ".git/objects/${blob:0:2}/${blob:2} && "
          "git config core.repositoryformatversion 1 && git config extensions.partialClone origin && "
          "git config remote.origin.promisor true && git config protocol.ext.allow always && "
          "git config remote.origin.url \"ext::$OLDPWD/evil\" && git config log.showSignature true && "
          "for key in core.fsmonitor core.pager core.sshCommand diff.external gpg.program; do "
          "git config $key \"$OLDPWD/evil\"; done");
    ask_all_that_runs_git("");
    ck_assert(!file_exists("marker"));
    attempt("git -C p -c core.fsmonitor=false cat-file -p HEAD:h.h");
    ck_assert_msg(file_exists("marker"), "git by itself should have run it");
}
END_TEST

START_TEST(relative_entries_of_path_are_not_searched)
{
    static const char *const planted[] = {"p/build/ninja", "p/git", "p/bin/git", "git", "ninja"};
    project_create("p", "");
    shell("ninja -C p/build");
    const char *head = shell("git -C p rev-parse HEAD");
    for (size_t i = 0; i < COUNT_OF(planted); i++)
        write_marking_script(planted[i]);
    ask_all_that_runs_git("PATH=:.:bin:$PATH");
    ck_assert(!file_exists("marker"));
    ck_assert_str_eq(json_string(ask("-C p/build log"), "rows.0.commit"), head);
}
END_TEST

START_TEST(the_path_of_the_first_starter_decides_nothing)
{
    project_create("p", "");
    shell(WITHOUT_TOOLS " status");
    project_build("p");
    ck_assert_str_eq(json_string(ask("-C p/build log"), "rows.0.commit"), shell("git -C p rev-parse HEAD"));
}
END_TEST

START_TEST(a_tool_that_cannot_run_is_named_and_tried_again)
{
    project_create("p", "");
    shell("ninja -C p/build a.o");
    const struct outcome status = attempt(WITHOUT_TOOLS " -C p/build status");
    ck_assert_contains(status.out, "cannot run 'git'");
    ck_assert_contains(status.err, "cannot run 'ninja'");
    ck_assert_contains(attempt(WITHOUT_TOOLS " -C p/build log").err, "cannot run 'git'");
    ck_assert_contains(attempt(WITHOUT_TOOLS " -C p/build diff HEAD HEAD").err, "cannot run 'git'");
    ck_assert_contains(attempt(WITHOUT_TOOLS " -C p/build gc").err, "nothing was deleted");

    ck_assert_int_eq(json_integer(ask("-C p/build status"), "directories.0.counts.unbuilt"), 1);
    ck_assert_str_eq(json_string(ask("-C p/build log --at @1"), "rows.0.commit"),
                     shell("git -C p rev-parse HEAD"));
}
END_TEST

START_TEST(the_git_settings_of_the_asker_count)
{
    if (geteuid() != 0) {
        test_skip("only root can give a checkout to another user");
        return;
    }
    project_create("p", "");
    const char *head = shell("git -C p rev-parse HEAD");
    shell("chown -R 1234 p");
    project_build("p");
    ck_assert_contains(json_string(ask("status"), "directories.0.git_error"), "dubious ownership");
    ck_assert_contains(attempt("buildtally -C p/build log").err, "dubious ownership");
    ck_assert_contains(shell("GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=safe.directory GIT_CONFIG_VALUE_0='*' "
                             "buildtally -C p/build log --json"),
                       head);
}
END_TEST

START_TEST(dates_are_in_the_time_zone_of_the_asker)
{
    project_create("p", "");
    shell("TZ=JST-9 buildtally status");
    project_build("p");
    ck_assert_int_eq(setenv("TZ", "EST5EDT,M3.2.0,M11.1.0", true), 0);
    /* One of the two is in daylight saving time, whenever this runs. */
    static const char *const days[] = {"01-15", "07-15"};
    for (size_t i = 0; i < COUNT_OF(days); i++) {
        const char *date = shell("echo $(date -d 'last year' +%%Y)-%s 12:30", days[i]);
        ck_assert_int_eq(json_integer(ask("-C p/build impact --since '%s'", date), "since_us"),
                         strtoll(shell("date -d '%s' +%%s000000", date), NULL, 10));
        ck_assert_contains(shell("buildtally -C p/build summary --since '%s'", date), date);
        const char *epoch = shell("date -d '%s' +%%s", date);
        const cJSON *row =
            json_at(ask("-C p/build sql \"SELECT strftime('%%Y-%%m-%%d %%H:%%M', %s, 'unixepoch', "
                        "'LocalTime') shown, "
                        "unixepoch('%s', 'utc') epoch, date('no date', 'localtime') IS NULL refused\"",
                        epoch, date),
                    "rows.0");
        ck_assert_str_eq(json_string(row, "shown"), date);
        ck_assert_int_eq(json_integer(row, "epoch"), strtoll(epoch, NULL, 10));
        ck_assert_int_eq(json_integer(row, "refused"), 1);
    }
}
END_TEST

START_TEST(each_host_of_a_shared_home_has_a_daemon_and_keeps_it)
{
    project_create("p", "");
    shell("mkdir -p \"$BUILDTALLY_HOME\" && exec 9>\"$BUILDTALLY_HOME/daemon.lock\" && flock 9 && "
          "printf other.example >&9 && buildtally -C p/build status 9>&- && buildtally run -- ninja -C "
          "p/build 9>&-");
    shell("buildtally stop");
    ck_assert_contains(database_of("p/build"), shell("echo \"/host-$(uname -n)/\""));
    ck_assert_int_eq(json_integer(ask("-C p/build log"), "rows.0.compiles"), 2);
    ck_assert_str_eq(shell("cat \"$BUILDTALLY_HOME/daemon.lock\""), "other.example");
}
END_TEST

START_TEST(a_daemon_that_does_not_answer_holds_up_no_build)
{
    project_create("p", "");
    const pid_t pid = daemon_pid();
    ck_assert_int_eq(kill(pid, SIGSTOP), 0);
    const struct outcome run =
        attempt("buildtally -C p/build run -- sh -c 'ninja -C p/build && kill -CONT %d; exit 7'", pid);
    ck_assert_int_eq(run.status, 7);
    ck_assert_contains(run.err, "the daemon has not answered");
    ck_assert_int_eq(json_integer(ask("-C p/build summary"), "units"), 2);
}
END_TEST

SUITE("askers", the_settings_of_a_repository_run_nothing, relative_entries_of_path_are_not_searched,
      the_path_of_the_first_starter_decides_nothing, a_tool_that_cannot_run_is_named_and_tried_again,
      the_git_settings_of_the_asker_count, dates_are_in_the_time_zone_of_the_asker,
      each_host_of_a_shared_home_has_a_daemon_and_keeps_it, a_daemon_that_does_not_answer_holds_up_no_build)
