/* History is neither lost nor hidden. */
#include "buildtally/file.h"
#include "support/daemon.h"
#include "support/project.h"
#include "support/tiny_trace.h"

enum { MORE_THAN_STAY_AWAKE = 50 };

static void use_job_directories(const char *after_each)
{
    for (int i = 0; i < MORE_THAN_STAY_AWAKE; i++)
        write_plain_trace(arena_format(&scratch, "job%d/a.json", i), 1000);
    shell("for job in job*; do buildtally -C $job summary || exit; %s; done", after_each);
}

START_TEST(deleted_directories_give_up_their_places)
{
    write_plain_trace("real/a.json", 1000);
    shell("buildtally watch real");
    use_job_directories(":");
    wait_until("buildtally status --json | grep -o '\"asleep\":[a-z]*' | head -n 1 | grep true");
    shell("rm -r job*");
    wait_until("buildtally status --json | grep -o '\"asleep\":[a-z]*' | head -n 1 | grep false");
}
END_TEST

START_TEST(deleted_directories_are_one_line_and_can_be_forgotten)
{
    write_plain_trace("real/a.json", 1000);
    shell("buildtally watch real");
    use_job_directories("rm -r $job");
    ck_assert_str_eq(shell("buildtally status | grep -c job"), "1");
    ck_assert_contains(shell("buildtally status"), "job0 and 49 more");
    ck_assert_int_eq(json_length(ask("unwatch --missing --delete"), "paths"), MORE_THAN_STAY_AWAKE);
    ck_assert_int_eq(json_length(ask("status"), "directories"), 1);
    ck_assert_str_eq(shell("ls \"$BUILDTALLY_HOME\" | grep -c job || true"), "0");
    ck_assert_int_eq(json_length(ask("-C real log"), "rows"), 1);
}
END_TEST

START_TEST(only_delete_takes_the_history_with_it)
{
    project_create("p", "");
    project_build("p");
    const char *database = database_of("p/build");
    shell("buildtally -C p/build mark kept && buildtally unwatch p/build");
    ck_assert(file_exists(database));
    shell("buildtally unwatch --delete p/build");
    ck_assert(!file_exists(database) && file_exists("p/build/a.json"));
    ck_assert_int_eq(attempt("buildtally unwatch --delete p/build").status, 2);
    ck_assert(cJSON_IsNull(json_at(ask("-C p/build log"), "rows.0.labels")));
}
END_TEST

START_TEST(gc_keeps_a_state_that_a_commit_of_another_worktree_finds)
{
    project_create("p", "");
    project_build("p");
    shell("echo 'int abandoned();' >>p/h.h");
    project_build("p");
    shell("git -C p checkout -q h.h && echo 'int more();' >>p/h.h");
    project_build("p");
    shell("git -C p stash -q");
    project_build("p");
    shell("git -C p worktree add -q ../w -b feature && cd w && git stash pop -q && git commit -qam feature");
    ck_assert_int_eq(json_integer(ask("-C p/build gc"), "builds_deleted"), 2);
    ck_assert_int_eq(json_integer(ask("-C p/build log --at feature"), "rows.0.build"), 3);
}
END_TEST

START_TEST(gc_keeps_the_state_of_a_tag_that_is_older_than_every_build)
{
    project_create("p", "");
    shell("cd p && GIT_COMMITTER_DATE='2001-01-01 00:00 +0000' git commit -q --amend --no-edit && git tag "
          "-am old v1 && "
          "echo 'int more();' >>h.h && git commit -qam two && git reflog expire --expire=all --all && git "
          "checkout -q v1 -- h.h");
    project_build("p");
    shell("git -C p checkout -q HEAD -- h.h");
    project_build("p");
    ck_assert_int_eq(json_integer(ask("-C p/build gc"), "builds_deleted"), 0);
    ck_assert_int_eq(json_integer(ask("-C p/build log --at v1"), "rows.0.build"), 1);
}
END_TEST

START_TEST(a_question_about_a_parent_captures_no_project)
{
    project_create("me/watched", "");
    project_create("me/unwatched", "");
    project_build("me/watched");
    shell("ninja -C me/unwatched/build && mkdir me/other && buildtally -C me summary");
    ck_assert_contains(shell("cd me && buildtally summary"), "4 units");
    ck_assert_contains(shell("cd me/watched && buildtally summary"), "2 units");
    ck_assert_contains(shell("cd me/unwatched && buildtally summary"), "2 units");
    ck_assert_contains(attempt("cd me/other && buildtally summary").err, "no build directory is known");
    ck_assert_contains(shell("cd me/watched && buildtally -C . mark whole >&2 && buildtally watch"),
                       "watched/build");
}
END_TEST

START_TEST(a_deleted_trace_is_told)
{
    write_plain_trace("build/a.json", 1000);
    write_plain_trace("build/b.json", 1000);
    shell("buildtally watch build && rm build/b.json");
    ck_assert_int_eq(json_integer(ask("status"), "directories.0.counts.vanished"), 1);
    ck_assert_contains(attempt("buildtally -C build summary").err, "the trace was deleted: b.json");
}
END_TEST

START_TEST(a_unit_that_new_flags_have_not_reached_is_known_after_a_restart)
{
    project_create("p", "");
    project_build("p");
    shell("buildtally stop");
    project_set_flags("p", "-O2");
    shell("buildtally run -- ninja -C p/build a.o");
    ck_assert_int_eq(json_integer(ask("-C p/build diff @1"), "unbuilt_units"), 1);
}
END_TEST

SUITE("kept_history", deleted_directories_give_up_their_places,
      deleted_directories_are_one_line_and_can_be_forgotten, only_delete_takes_the_history_with_it,
      gc_keeps_a_state_that_a_commit_of_another_worktree_finds,
      gc_keeps_the_state_of_a_tag_that_is_older_than_every_build,
      a_question_about_a_parent_captures_no_project, a_deleted_trace_is_told,
      a_unit_that_new_flags_have_not_reached_is_known_after_a_restart)
