/* Whatever happens to a directory, a question sees what a fresh scan would find. */
#include "support/daemon.h"
#include "support/tiny_trace.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mount.h>

static void assert_units(const char *directory, const char *expected)
{
    ck_assert_str_eq(json_lines(ask("-C '%s' units", directory), "rows", "trace total_us"), expected);
}

static const cJSON *status(void)
{
    return json_at(ask("-C build status"), "directories.0");
}

static int64_t kernel_queue_length(void)
{
    return strtoll(shell("cat /proc/sys/fs/inotify/max_queued_events"), NULL, 10);
}

START_TEST(directories_are_kept_apart)
{
    write_plain_trace("one/a.json", 1000);
    shell("buildtally watch one && buildtally watch two && buildtally watch one/inner");
    write_plain_trace("two/a.json", 2000);
    write_plain_trace("one/inner/b.json", 3000);
    assert_units("one", "inner/b.json 3000\na.json 1000\n");
    assert_units("two", "a.json 2000\n");
    assert_units("one/inner", "b.json 3000\n");

    shell("buildtally unwatch one");
    write_plain_trace("one/inner/b.json", 4000);
    ck_assert_str_eq(json_lines(ask("status"), "directories", "units"), "1\n1\n");
    assert_units("one/inner", "b.json 4000\n");
    ck_assert_contains(attempt("buildtally unwatch one").err, "is not watched");
    ck_assert_int_eq(json_integer(ask("-C one sql 'SELECT count(*) n FROM compiles'"), "rows.0.n"), 3);
}
END_TEST

START_TEST(traces_are_stored_unasked_in_directories_that_come_later)
{
    shell("buildtally watch out/debug/build");
    const char *database = database_of("out/debug/build");
    write_plain_trace("out/debug/build/new/deep/er/a.json", 1000);
    database_await(database, "SELECT trace FROM units", "new/deep/er/a.json");
    shell("rm -rf out");
    write_plain_trace("out/debug/build/b.json", 2000);
    database_await(database, "SELECT trace FROM units", "b.json");
}
END_TEST

START_TEST(a_directory_can_be_removed_and_made_again_at_any_speed)
{
    shell("buildtally watch build");
    for (int64_t round = 0; round < 30; round++) {
        shell("rm -rf build");
        write_plain_trace("build/sub/a.json", 1000 + round);
        if (round % 3 == 0)
            assert_units("build", arena_format(&scratch, "sub/a.json %" PRId64 "\n", 1000 + round));
    }
    assert_equals_fresh_scan("build");
}
END_TEST

START_TEST(changes_made_while_no_daemon_ran_are_found)
{
    write_plain_trace("build/kept.json", 1000);
    write_plain_trace("build/replaced.json", 2000);
    write_plain_trace("build/removed.json", 3000);
    shell("buildtally watch build && buildtally stop && rm build/removed.json");
    write_plain_trace("build/replaced.json", 4000);
    write_plain_trace("build/sub/added.json", 5000);
    ck_assert_int_eq(json_integer(ask("status"), "directories.0.units"), 3);
    assert_units("build", "sub/added.json 5000\nreplaced.json 4000\nkept.json 1000\n");
    ck_assert_str_eq(database_query("build", "SELECT count(*) FROM compiles"), "5");
}
END_TEST

START_TEST(the_same_bytes_are_not_a_new_compile)
{
    write_plain_trace("build/a.json", 1000);
    shell("buildtally watch build && cp build/a.json saved && touch build/a.json");
    assert_units("build", "a.json 1000\n");
    shell("cat saved >build/a.json && cp saved build/copy.json && ln build/a.json build/hard.json && "
          "ln -s a.json build/soft.json");
    assert_units("build", "a.json 1000\n");
    ck_assert_int_eq(json_integer(status(), "counts.copies"), 3);
    ck_assert_str_eq(database_query("build", "SELECT count(*) FROM compiles"), "1");
}
END_TEST

/* Threads read neighbouring files at the same moment. */
START_TEST(copies_that_arrive_together_count_once)
{
    for (int i = 0; i < 300; i++) {
        const char *trace = plain_trace(1000, clock_epoch_us());
        for (int copy = 0; copy < 4; copy++)
            write_text(arena_format(&scratch, "build/%d-%d.json", i, copy), trace);
    }
    ck_assert_int_eq(json_integer(status(), "units"), 300);
    ck_assert_str_eq(database_query("build", "SELECT count(*) FROM compiles"), "300");
}
END_TEST

START_TEST(a_half_written_trace_is_not_counted_until_it_is_whole)
{
    const char *trace = plain_trace(1000, clock_epoch_us());
    shell("mkdir build");
    FILE *file = fopen("build/a.json", "we");
    ck_assert(file && fwrite(trace, 1, 200, file) == 200 && fflush(file) == 0);
    assert_units("build", "");
    ck_assert(fputs(trace + 200, file) >= 0 && fclose(file) == 0);
    assert_units("build", "a.json 1000\n");
    ck_assert_int_eq(json_length(status(), "rejected"), 0);
}
END_TEST

START_TEST(a_trace_cut_at_any_byte_stores_nothing)
{
    const char *trace = plain_trace(1000, clock_epoch_us());
    shell("buildtally watch build");
    for (size_t length = 0; length < strlen(trace); length++)
        write_bytes(arena_format(&scratch, "build/%04zu.json", length), trace, length);
    /* The first two bytes could begin any JSON. */
    ck_assert_int_eq(json_length(status(), "rejected"), (int)strlen(trace) - 3);
    ck_assert_str_eq(json_string(status(), "rejected.97.reason"), "byte 100: the trace is cut short");
    ck_assert_str_eq(database_query("build", "SELECT (SELECT count(*) FROM _compile), "
                                             "(SELECT count(*) FROM _template_name)"),
                     "0|0");
}
END_TEST

START_TEST(directories_can_be_renamed_in_the_middle_of_a_build)
{
    write_plain_trace("build/old/deep/a.json", 1000);
    write_plain_trace("elsewhere/c.json", 3000);
    shell("buildtally watch build");
    FILE *unfinished = fopen("build/old/deep/b.json", "we");
    shell("mv build/old build/new && mv elsewhere build/old");
    ck_assert(unfinished && fputs(plain_trace(2000, 0), unfinished) >= 0 && fclose(unfinished) == 0);
    assert_units("build", "old/c.json 3000\nnew/deep/b.json 2000\nnew/deep/a.json 1000\n");

    shell("mv build/new gone");
    write_plain_trace("gone/deep/a.json", 4000);
    assert_units("build", "old/c.json 3000\n");
    shell("mv build aside && mv gone build");
    write_plain_trace("aside/old/c.json", 5000);
    write_plain_trace("build/deep/b.json", 6000);
    assert_units("build", "deep/b.json 6000\ndeep/a.json 4000\n");
    assert_equals_fresh_scan("build");
}
END_TEST

START_TEST(odd_files_cost_only_themselves)
{
    obey_permissions();
    write_plain_trace("build/good.json", 1000);
    write_plain_trace("build/secret.json", 2000);
    shell("chmod 0 build/secret.json && buildtally watch build && cd build && mkfifo fifo.json && "
          "ln -s loop.json loop.json && ln -s . self && ln -s .. up && ln -s nowhere dangling.json && "
          "ln -s /dev/zero zero.json && mkdir folder.json && echo '[1]' >other.json && : >empty.json");
    assert_units("build", "good.json 1000\n");
    ck_assert_str_eq(json_lines(status(), "rejected", "path"), "fifo.json\nsecret.json\nzero.json\n");
    ck_assert_contains(json_string(status(), "rejected.0.reason"), "is not a regular file");
    ck_assert_contains(json_string(status(), "rejected.1.reason"), "Permission denied");
    assert_equals_fresh_scan("build");
    shell("chmod 644 build/secret.json");
    assert_units("build", "secret.json 2000\ngood.json 1000\n");
}
END_TEST

START_TEST(a_directory_that_cannot_be_listed_is_reported_until_it_can)
{
    obey_permissions();
    write_plain_trace("build/sub/a.json", 1000);
    shell("buildtally watch build && chmod 0 build/sub");
    assert_units("build", "");
    ck_assert_contains(json_string(status(), "rescans_because"), "cannot be listed");
    shell("chmod 755 build/sub");
    assert_units("build", "sub/a.json 1000\n");
    ck_assert(cJSON_IsNull(json_at(status(), "rescans_because")));
}
END_TEST

/* The daemon is held still, so the kernel's queue really overflows. Each file is two events. */
START_TEST(a_burst_that_overflows_the_queue_loses_nothing)
{
    const int64_t files = scaled(200, 50000);
    write_plain_trace("build/moved/a.json", 1000);
    write_plain_trace("build/removed.json", 1000);
    shell("buildtally watch build");
    const pid_t pid = daemon_pid();
    ck_assert_int_eq(kill(pid, SIGSTOP), 0);
    for (int64_t i = 0; i < files; i++)
        write_plain_trace(arena_format(&scratch, "build/moved/%" PRId64 ".json", i), 1000);
    for (int64_t i = kernel_queue_length() - 2 * files; i >= 0; i--)
        write_text(i % 2 ? "build/odd.o" : "build/even.o", "");
    shell("mv build/moved build/renamed && rm build/removed.json");
    const int64_t began_us = clock_steady_us();
    ck_assert_int_eq(kill(pid, SIGCONT), 0);
    ck_assert_int_eq(json_integer(ask("-C build summary"), "units"), files + 1);
    remark("%" PRId64 " traces answered for after %s", files, format_time(clock_steady_us() - began_us).text);
    write_plain_trace("build/renamed/a.json", 9000);
    ck_assert_str_eq(json_lines(ask("-C build units -n 1"), "rows", "trace"), "renamed/a.json\n");
    assert_equals_fresh_scan("build");
}
END_TEST

/* Removing a watch is an event too, so starting afresh after one overflow must not cause the next. */
START_TEST(more_directories_than_the_queue_holds_come_to_rest)
{
    const int64_t count = kernel_queue_length() + 100;
    if (count > 100000) {
        test_skip("the queue holds too many events here");
        return;
    }
    if (!enter_private_namespaces())
        return;
    shell("mkdir build");
    /* A disk can take a minute to remove so many. */
    ck_assert_int_eq(mount("tmpfs", "build", "tmpfs", 0, NULL), 0);
    shell("buildtally watch build");
    const pid_t pid = daemon_pid();
    ck_assert_int_eq(kill(pid, SIGSTOP), 0);
    shell("cd build && seq %" PRId64 " | xargs mkdir", count);
    ck_assert_int_eq(kill(pid, SIGCONT), 0);
    assert_units("build", "");
    ck_assert_int_eq(kill(pid, SIGSTOP), 0);
    shell("cd build && seq %" PRId64 " | xargs touch", count);
    ck_assert_int_eq(kill(pid, SIGCONT), 0);
    write_plain_trace("build/7/a.json", 1000);
    assert_units("build", "7/a.json 1000\n");
    daemon_await_idle(pid, 300);
}
END_TEST

static void follow_without(const char *limit, const char *allowed)
{
    if (!enter_private_namespaces())
        return;
    write_text(arena_format(&scratch, "/proc/sys/user/max_inotify_%s", limit), allowed);
    shell("mkdir -p build/{1..9} && buildtally watch build");
    for (int i = 1; i <= 9; i++)
        write_plain_trace(arena_format(&scratch, "build/%d/a.json", i), 1000);
    ck_assert_int_eq(json_integer(status(), "units"), 9);
    ck_assert_contains(json_string(status(), "rescans_because"), limit);
    shell("rm -r build/{2..9}");
    write_plain_trace("build/1/a.json", 2000);
    assert_units("build", "1/a.json 2000\n");

    write_text(arena_format(&scratch, "/proc/sys/user/max_inotify_%s", limit), "100");
    ck_assert(cJSON_IsNull(json_at(status(), "rescans_because")));
    const char *database = database_of("build");
    write_plain_trace("build/1/a.json", 3000);
    database_await(database, "SELECT total_us FROM units", "3000");
}

START_TEST(with_too_few_watches_each_question_rescans)
{
    follow_without("watches", "5");
}
END_TEST

START_TEST(with_no_inotify_instance_each_question_rescans)
{
    follow_without("instances", "0");
}
END_TEST

START_TEST(the_latest_trace_counts_when_the_clock_is_set_back)
{
    const int64_t year_us = INT64_C(365) * 86400 * 1000000;
    write_text("build/a.json", plain_trace(1000, clock_epoch_us() + year_us));
    shell("touch -d '+1 year' build/a.json && buildtally watch build");
    write_text("build/a.json", plain_trace(2000, clock_epoch_us() - year_us));
    shell("touch -d '-1 year' build/a.json");
    assert_units("build", "a.json 2000\n");

    /* With no daemon to hear of it, and the very size and time of the one before. */
    shell("buildtally stop && touch -r build/a.json then");
    write_text("build/a.json", plain_trace(3000, clock_epoch_us() - 2 * year_us));
    shell("touch -r then build/a.json");
    assert_units("build", "a.json 3000\n");
    ck_assert_str_eq(database_query("build", "SELECT count(*), sum(ended_us < began_us) FROM builds"), "3|0");
    assert_equals_fresh_scan("build");
}
END_TEST

START_TEST(an_idle_daemon_never_wakes)
{
    write_plain_trace("build/a.json", 1000);
    shell("buildtally watch build && buildtally watch absent");
    daemon_await_idle(daemon_pid(), 1500); /* Longer than any of its timers. */
}
END_TEST

SUITE("watching", directories_are_kept_apart, traces_are_stored_unasked_in_directories_that_come_later,
      a_directory_can_be_removed_and_made_again_at_any_speed, changes_made_while_no_daemon_ran_are_found,
      the_same_bytes_are_not_a_new_compile, copies_that_arrive_together_count_once,
      a_half_written_trace_is_not_counted_until_it_is_whole, a_trace_cut_at_any_byte_stores_nothing,
      directories_can_be_renamed_in_the_middle_of_a_build, odd_files_cost_only_themselves,
      a_directory_that_cannot_be_listed_is_reported_until_it_can,
      a_burst_that_overflows_the_queue_loses_nothing, more_directories_than_the_queue_holds_come_to_rest,
      with_too_few_watches_each_question_rescans, with_no_inotify_instance_each_question_rescans,
      the_latest_trace_counts_when_the_clock_is_set_back, an_idle_daemon_never_wakes)
