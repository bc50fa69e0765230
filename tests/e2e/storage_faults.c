/* A database that cannot be used gives a clear error, harms no other, and is used again once it can be. */
#include "support/daemon.h"
#include "support/tiny_trace.h"

#include <signal.h>
#include <sqlite3.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <unistd.h>

/* Returns the database of `build`. */
static const char *watch_two(void)
{
    write_plain_trace("build/a.json", 1000);
    write_plain_trace("other/a.json", 7000);
    shell("buildtally watch build && buildtally watch other");
    return database_of("build");
}

static void assert_total(const char *directory, int64_t total_us)
{
    ck_assert_int_eq(json_integer(ask("-C %s summary", directory), "total_us"), total_us);
}

static void assert_refused(const char *question, const char *cause)
{
    const struct outcome outcome = attempt("buildtally %s", question);
    ck_assert_int_eq(outcome.status, 2);
    ck_assert_str_eq(outcome.out, "");
    ck_assert_contains(outcome.err, cause);
}

static void assert_sound(const char *compiles)
{
    ck_assert_str_eq(database_query("build", "PRAGMA integrity_check"), "ok");
    ck_assert_str_eq(database_query("build", "SELECT count(*) FROM compiles"), compiles);
    assert_equals_fresh_scan("build");
}

START_TEST(a_full_disk_loses_nothing)
{
    if (!enter_private_namespaces())
        return;
    shell("mkdir \"$BUILDTALLY_HOME\"");
    ck_assert_int_eq(mount("tmpfs", getenv("BUILDTALLY_HOME"), "tmpfs", 0, "size=4m,mode=700"), 0);
    const char *database = watch_two();
    shell("buildtally stop && buildtally status && ! cat /dev/zero >\"$BUILDTALLY_HOME/filler\"");
    write_plain_trace("build/b.json", 2000);
    assert_refused("-C build units", "full");
    ck_assert_contains(json_string(ask("-C build status"), "directories.0.error"), "full");
    /* Closing the database that failed may have freed a page. */
    daemon_await_idle(daemon_pid(), 100);
    shell("! cat /dev/zero >>\"$BUILDTALLY_HOME/filler\"");
    assert_refused("watch third", "No space left");
    assert_total("other", 7000);

    shell("buildtally stop; ! cat /dev/zero >>\"$BUILDTALLY_HOME/filler\"");
    assert_refused("-C build units", "No space left");
    shell("rm \"$BUILDTALLY_HOME/filler\"");
    database_await(database, "SELECT sum(total_us) FROM units", "3000");
    ck_assert_int_eq(json_length(ask("status"), "directories"), 2);
    assert_sound("2");
}
END_TEST

static void limit_file_size(pid_t pid, rlim_t bytes)
{
    struct rlimit limit;
    ck_assert_int_eq(prlimit(pid, RLIMIT_FSIZE, NULL, &limit), 0);
    limit.rlim_cur = bytes < limit.rlim_max ? bytes : limit.rlim_max;
    ck_assert_int_eq(prlimit(pid, RLIMIT_FSIZE, &limit, NULL), 0);
}

/* The room grows until the commit fits, so each of its writes fails once. */
START_TEST(a_write_that_fails_at_any_point_stores_all_or_nothing)
{
    watch_two();
    shell("buildtally stop");
    const pid_t pid = daemon_pid();
    limit_file_size(pid, 0);
    write_plain_trace("build/a.json", 2000);
    assert_refused("-C build units", "quota is full");
    for (rlim_t bytes = 0; attempt("buildtally -C build units").status != 0; bytes += 4096) {
        ck_assert_uint_lt(bytes, 4 << 20);
        limit_file_size(pid, bytes);
    }
    limit_file_size(pid, RLIM_INFINITY);
    ck_assert_int_eq(daemon_pid(), pid);
    assert_total("build", 2000);
    assert_sound("2");
}
END_TEST

START_TEST(a_read_only_state_directory_is_named)
{
    obey_permissions();
    watch_two();
    shell("chmod a-w \"$BUILDTALLY_HOME\"");
    assert_refused("watch third", "Permission denied");
    write_plain_trace("build/b.json", 2000);
    assert_total("build", 3000);
    shell("chmod u+w \"$BUILDTALLY_HOME\" && buildtally stop && chmod -R a-w \"$BUILDTALLY_HOME\"");
    assert_refused("-C build units", "cannot write in the state directory");
    shell("chmod -R u+w \"$BUILDTALLY_HOME\"");
    assert_sound("2");
}
END_TEST

START_TEST(a_read_only_database_is_named)
{
    obey_permissions();
    const char *database = watch_two();
    shell("buildtally stop && chmod a-w '%s'", database);
    assert_refused("-C build units", database);
    assert_total("other", 7000);
    shell("chmod u+w '%s'*", database);
    assert_sound("1");
}
END_TEST

START_TEST(a_locked_database_is_caught_up_unasked_once_it_is_free)
{
    const char *database = watch_two();
    shell("buildtally stop && buildtally status");
    sqlite3 *intruder = NULL;
    ck_assert_int_eq(sqlite3_open(database, &intruder), SQLITE_OK);
    ck_assert_int_eq(sqlite3_busy_timeout(intruder, 60000), SQLITE_OK);
    ck_assert_int_eq(sqlite3_exec(intruder, "BEGIN IMMEDIATE", NULL, NULL, NULL), SQLITE_OK);
    write_plain_trace("build/b.json", 2000);
    write_plain_trace("other/b.json", 2000);
    assert_total("other", 9000);
    assert_refused("-C build units", "locked by another program");
    ck_assert_int_eq(sqlite3_close(intruder), SQLITE_OK);
    database_await(database, "SELECT sum(total_us) FROM units", "3000");
    assert_sound("2");
}
END_TEST

static void assert_set_aside_once(const char *database)
{
    assert_total("build", 1000);
    assert_total("other", 7000);
    ck_assert_str_eq(shell("ls '%s'.damaged-*[0-9] | wc -l", database), "1");
    assert_sound("1");
}

START_TEST(a_damaged_database_is_set_aside_as_it_is)
{
    const char *const damages[] = {
        "echo 'not a database at all' >$db", "truncate -s 20000 $db",
        "tr '\\0' x </dev/zero | dd of=$db bs=8192 seek=1 count=30 iflag=fullblock conv=notrunc",
        "rm $db && sqlite3 $db 'CREATE TABLE notes (text)'"};
    const char *database = watch_two();
    for (size_t i = 0; i < COUNT_OF(damages); i++) {
        shell("db='%s'; buildtally stop && rm -f $db.damaged-* && %s && cp $db before", database, damages[i]);
        ck_assert_contains(attempt("buildtally -C build units").err, "the old one is kept as");
        assert_set_aside_once(database);
        shell("cmp before '%s'.damaged-*[0-9]", database);
    }
}
END_TEST

/* SQLite has no checksums, so a changed byte can leave a row that it reads without complaint. */
START_TEST(values_that_cannot_be_right_are_damage)
{
    const char *const changes[] = {
        "UPDATE _template_name SET name = NULL", "UPDATE _unit SET trace = NULL",
        "UPDATE _build SET machine = NULL",
        "INSERT INTO _template_name VALUES (1 << 31, 'far'), ((1 << 32) + 1, 'wrapped')",
        "INSERT INTO _set VALUES (9, 9, x'0100000040ffffff3f'); UPDATE _compile SET inputs = 9"};
    const char *database = watch_two();
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        shell("db='%s'; buildtally stop && rm -f $db.damaged-* && sqlite3 $db \"PRAGMA writable_schema = ON; "
              "UPDATE sqlite_schema SET sql = replace(sql, 'TEXT NOT NULL', 'TEXT')\" && sqlite3 $db \"%s\"",
              database, changes[i]);
        const pid_t pid = daemon_pid();
        attempt("cd build; buildtally templates --by template; buildtally headers --in '*'");
        assert_set_aside_once(database);
        ck_assert_int_eq(daemon_pid(), pid);
    }
}
END_TEST

static void damage_and_ask_at_once(const char *database)
{
    shell("db='%s'; buildtally stop && rm -f $db.damaged-* && sqlite3 $db \"UPDATE _spans SET header = "
          "x'ff00'\"",
          database);
    const char *request =
        arena_format(&scratch, "{\"command\":\"headers\",\"cwd\":\"%s/build\",\"options\":{\"in\":\"*\"}}\n",
                     test_directory());
    int connections[30];
    const pid_t pid = daemon_pid();
    ck_assert_int_eq(kill(pid, SIGSTOP), 0);
    for (size_t i = 0; i < COUNT_OF(connections); i++)
        daemon_send(connections[i] = daemon_connect(), request);
    ck_assert_int_eq(kill(pid, SIGCONT), 0);
    for (size_t i = 0; i < COUNT_OF(connections); i++) {
        const char *reply = daemon_receive(connections[i]);
        ck_assert_msg(reply, "the daemon hung up");
        ck_assert_msg(strstr(reply, "ask once more") || strstr(reply, "plain.h"), "%s", reply);
        ck_assert_int_eq(close(connections[i]), 0);
    }
}

/* Queries that began on the damaged one must not harm its successor, or have it set aside too. */
START_TEST(damage_that_many_queries_meet_is_set_aside_once)
{
    const char *database = watch_two();
    for (int64_t round = 0; round < scaled(10, 500); round++) {
        damage_and_ask_at_once(database);
        assert_set_aside_once(database);
    }
}
END_TEST

START_TEST(a_database_removed_under_the_daemon_is_made_again)
{
    const char *database = watch_two();
    ck_assert_str_eq(json_string(ask("-C build templates --by template"), "rows.0.name"), "Plain<$>");
    shell("rm '%s'", database);
    WRITE_TRACE("build/a.json", PHASES(1000, 0), {"InstantiateClass", 0, 500, "Other<int>"});
    ck_assert_str_eq(json_lines(ask("-C build templates --by template"), "rows", "name"), "Other<$>\n");
    assert_sound("1");
}
END_TEST

START_TEST(a_database_from_a_newer_release_is_refused_untouched)
{
    const char *database = watch_two();
    shell("buildtally stop && sqlite3 '%s' 'PRAGMA user_version = 999' && cp '%s' before", database,
          database);
    assert_refused("-C build units", "from a newer buildtally");
    assert_total("other", 7000);
    shell("buildtally unwatch build && buildtally stop && cmp before '%s'", database);
}
END_TEST

SUITE("storage faults", values_that_cannot_be_right_are_damage, a_full_disk_loses_nothing,
      a_write_that_fails_at_any_point_stores_all_or_nothing, a_read_only_state_directory_is_named,
      a_read_only_database_is_named, a_locked_database_is_caught_up_unasked_once_it_is_free,
      a_damaged_database_is_set_aside_as_it_is, damage_that_many_queries_meet_is_set_aside_once,
      a_database_removed_under_the_daemon_is_made_again, a_database_from_a_newer_release_is_refused_untouched)
