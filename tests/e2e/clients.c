/* No client, however it behaves, holds up or harms another. */
#include "buildtally/request.h"
#include "store/user_sql.h"
#include "support/daemon.h"
#include "support/tiny_trace.h"

#include <inttypes.h>
#include <sys/socket.h>
#include <unistd.h>

#define ENDLESS "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT %s FROM n"

static void watch_a_trace(void)
{
    write_plain_trace("build/a.json", 1234);
    shell("buildtally watch build");
}

static const char *request(const char *command, const char *argument)
{
    return arena_format(&scratch, "{\"command\":\"%s\",\"cwd\":\"%s/build\",\"arguments\":[%s]}\n", command,
                        test_directory(), argument ? arena_format(&scratch, "\"%s\"", argument) : "");
}

static int connect_and_send(const char *text)
{
    const int connection = daemon_connect();
    daemon_send(connection, text);
    return connection;
}

static void assert_serves(pid_t pid)
{
    ck_assert_int_eq(json_integer(ask("summary"), "total_us"), 1234);
    ck_assert_int_eq(daemon_pid(), pid);
}

START_TEST(socat_is_a_client)
{
    watch_a_trace();
    write_text("requests", arena_format(&scratch, "%s%s{\"command\": \"status\"}\r\n{\"command\":\"status\"}",
                                        request("units", NULL), request("headers", "plain")));
    shell("socat -t 60 - UNIX-CONNECT:\"$BUILDTALLY_HOME/socket\" <requests >replies");
    ck_assert_contains(shell("sed -n 1p replies"), "a.json");
    ck_assert_contains(shell("sed -n 2p replies"), "/usr/include/plain.h");
    ck_assert_str_eq(shell("grep -c '\"pid\"' replies"), "2");
}
END_TEST

START_TEST(a_hundred_clients_each_see_the_trace_that_they_wrote)
{
    int connections[100];
    watch_a_trace();
    for (int64_t round = 0; round < scaled(2, 50); round++) {
        for (int i = 0; i < (int)COUNT_OF(connections); i++) {
            write_plain_trace(arena_format(&scratch, "build/%03d.json", i), 500000 + round);
            connections[i] = connect_and_send(request("units", arena_format(&scratch, "%03d.json", i)));
        }
        for (size_t i = 0; i < COUNT_OF(connections); i++) {
            ck_assert_contains(daemon_receive(connections[i]),
                               arena_format(&scratch, "[%" PRId64, 500000 + round));
            ck_assert_int_eq(close(connections[i]), 0);
        }
    }
}
END_TEST

START_TEST(clients_that_stall_hold_up_nobody)
{
    watch_a_trace();
    const pid_t pid = daemon_pid();
    const int unfinished = connect_and_send("{\"command\":");
    for (int i = 0; i < 20; i++) {
        daemon_connect();
        connect_and_send(request("sql", "SELECT zeroblob(500000)")); /* More than a socket holds unread. */
    }
    assert_serves(pid);
    daemon_send(unfinished, "\"status\"}\n");
    ck_assert_contains(daemon_receive(unfinished), "\"pid\"");
    shell("buildtally stop");
}
END_TEST

START_TEST(clients_that_vanish_leave_nothing_behind)
{
    const char *const commands_sent[] = {"summary", "status", "headers", "watch", "live", "nonsense"};
    watch_a_trace();
    const pid_t pid = daemon_pid();
    uint64_t seed = 1;
    for (int64_t i = 0; i < scaled(500, 20000); i++) {
        const int connection =
            connect_and_send(request(commands_sent[random_below(&seed, COUNT_OF(commands_sent))], NULL));
        (void)usleep((useconds_t)random_below(&seed, 500));
        ck_assert_int_eq(close(connection), 0);
    }
    assert_serves(pid);
    wait_until("(($(find /proc/%d/fd -lname 'socket:*' | wc -l) == 1))", pid);
}
END_TEST

START_TEST(garbage_gets_an_error_and_the_connection_goes_on)
{
    const char *const cases[][2] = {
        {"GET / HTTP/1.1\r\n", "not a JSON object"},
        {"\n", "not a JSON object"},
        {"\xff\xfe\x01\n", "not a JSON object"},
        {"{}\n", "no 'command'"},
        {"{\"command\":\"unit\"}\n", "units"},
        {"{\"command\":\"help\"}\n", "does not answer"},
        {"{\"command\":\"show\"}\n", "usage"},
        {"{\"command\":\"units\",\"protocol\":99}\n", "speaks protocol"},
        {"{\"command\":\"units\",\"cwd\":\"here\"}\n", "absolute"},
        {"{\"command\":\"units\",\"options\":{\"limit\":[]}}\n", "usage"},
    };
    watch_a_trace();
    const int connection = daemon_connect();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        daemon_send(connection, cases[i][0]);
        ck_assert_contains(daemon_receive(connection), cases[i][1]);
    }
    daemon_send(connection, memset(arena_alloc(&scratch, 100001, 1), '[', 100000));
    daemon_send(connection, "\n");
    ck_assert_contains(daemon_receive(connection), "not a JSON object");
    daemon_send(connection, request("units", NULL));
    ck_assert_contains(daemon_receive(connection), "a.json");
}
END_TEST

START_TEST(an_endless_request_is_refused_at_the_limit)
{
    static char spaces[1 << 16];
    watch_a_trace();
    const pid_t pid = daemon_pid();
    const int connection = daemon_connect();
    size_t sent = 0;
    memset(spaces, ' ', sizeof spaces);
    while (sent < 2 * (size_t)REQUEST_MAX_BYTES && send(connection, spaces, sizeof spaces, MSG_NOSIGNAL) > 0)
        sent += sizeof spaces;
    ck_assert_uint_lt(sent, 2 * (size_t)REQUEST_MAX_BYTES);
    ck_assert_contains(daemon_receive(connection), "limit of 16 MiB");
    assert_serves(pid);
}
END_TEST

START_TEST(a_client_of_another_user_is_refused)
{
    enum { NOBODY = 65534 };
    watch_a_trace();
    /* The directory's mode would stop it first, and this is about the daemon's own check. */
    shell("chmod a+x .. \"$BUILDTALLY_HOME\" && chmod a+rw \"$BUILDTALLY_HOME/socket\"");
    const struct outcome outcome = attempt("setpriv --reuid=%d true", NOBODY);
    if (geteuid() != 0 || outcome.status != 0) {
        test_skip("only root can be another user");
        return;
    }
    write_text("request", request("stop", NULL));
    ck_assert_str_eq(
        attempt("setpriv --reuid=%d socat -t 60 - UNIX-CONNECT:\"$BUILDTALLY_HOME/socket\" <request", NOBODY)
            .out,
        "");
    ck_assert_contains(shell("cat \"$BUILDTALLY_HOME/daemon.log\""), "refused a client of another user");
    ck_assert_str_eq(shell("grep -c -e started -e stopping \"$BUILDTALLY_HOME/daemon.log\""), "1");
}
END_TEST

START_TEST(sql_cannot_write_or_reach_a_file)
{
    const char *const statements[] = {"DELETE FROM _compile",
                                      "UPDATE _compile SET total_us = 0",
                                      "UPDATE units SET total_us = 0",
                                      "INSERT INTO _label VALUES ('x', 1)",
                                      "WITH t AS (SELECT 1) DELETE FROM _spans",
                                      "DROP VIEW units",
                                      "CREATE TEMP TABLE t (a)",
                                      "PRAGMA query_only = OFF",
                                      "PRAGMA user_version = 9",
                                      "COMMIT",
                                      "ANALYZE",
                                      "ATTACH '$PWD/made.db' AS other",
                                      "VACUUM INTO '$PWD/made.db'"};
    watch_a_trace();
    const char *dump = database_query("build", ".dump _compile _spans _label units");
    for (size_t i = 0; i < COUNT_OF(statements); i++) {
        const struct outcome outcome = attempt("buildtally sql \"%s\"", statements[i]);
        ck_assert_msg(outcome.status == 2 && strstr(outcome.err, "read-only"), "%s: %s", statements[i],
                      outcome.err);
    }
    ck_assert_contains(attempt("buildtally sql 'SELECT 1; DELETE FROM _compile'").err, "one statement");
    ck_assert_contains(attempt("buildtally sql \"SELECT load_extension('absent')\"").err, "not authorized");
    ck_assert_str_eq(database_query("build", ".dump _compile _spans _label units"), dump);
    ck_assert_str_eq(shell("ls"), "build");
}
END_TEST

static int64_t cpu_seconds_of(pid_t pid)
{
    return strtoll(shell("awk '{ print $14 + $15 }' /proc/%d/stat", pid), NULL, 10) / sysconf(_SC_CLK_TCK);
}

START_TEST(endless_sql_holds_up_nobody_and_ends_with_its_client)
{
    int connections[20]; /* More than there are workers. */
    watch_a_trace();
    const pid_t pid = daemon_pid();
    for (size_t i = 0; i < COUNT_OF(connections); i++)
        connections[i] = connect_and_send(request("sql", arena_format(&scratch, ENDLESS, "count(*)")));
    write_plain_trace("build/a.json", 1234);
    assert_serves(pid);
    /* Had they taken every worker, that answer would have come after 16 of them, and only 4 would run now. */
    wait_until("(($(cat /proc/%d/task/*/stat | grep -c ') R ') == 8))", pid);
    for (size_t i = 0; i < COUNT_OF(connections); i++)
        ck_assert_int_eq(close(connections[i]), 0);
    const int64_t used_s = cpu_seconds_of(pid);
    ck_assert_int_eq(json_integer(ask("sql 'SELECT 7 n'"), "rows.0.n"), 7);
    ck_assert_int_lt(cpu_seconds_of(pid) - used_s, USER_SQL_MAX_SECONDS / 3);
    shell("buildtally stop");
}
END_TEST

START_TEST(sql_is_stopped_at_its_limits)
{
    watch_a_trace();
    ck_assert_contains(attempt("buildtally sql '" ENDLESS "'", "zeroblob(1000000)").err, "limit of 256 MiB");
    ck_assert_contains(attempt("buildtally sql 'SELECT zeroblob(1000000000)'").err, "too big");
    if (scaled(false, true))
        ck_assert_contains(attempt("buildtally sql '" ENDLESS "'", "count(*)").err, "limit of 30 seconds");
}
END_TEST

/* Its rows are several times what the socket and a pipe can hold. */
static void watch_many_rows(void)
{
    enum { HEADERS = 30000 };
    struct tiny_span *spans = arena_alloc(&scratch, HEADERS + 3, sizeof *spans);
    spans[0] = (struct tiny_span){"ExecuteCompiler", 0, HEADERS + 2, NULL};
    spans[1] = (struct tiny_span){"Frontend", 0, HEADERS + 1, NULL};
    for (int i = 0; i < HEADERS; i++)
        spans[i + 2] = (struct tiny_span){"Source", i, 1, arena_format(&scratch, "/usr/include/%0100d.h", i)};
    write_text("build/a.json", tiny_trace(spans, clock_epoch_us()));
    shell("buildtally watch build");
}

START_TEST(rows_are_streamed_and_a_slow_reader_holds_up_nobody)
{
    watch_many_rows();
    shell("mkfifo rows go && { { buildtally -C build export ndjson -o rows; echo $? >status; } & "
          "{ read -r first && touch began && cat go && cat >rest; } <rows & } >/dev/null 2>&1");
    wait_until("test -e began");
    ck_assert_str_eq(shell("find \"$BUILDTALLY_HOME\" -type f -size +7M ! -name '*.db*'"), "");
    ck_assert_int_eq(json_integer(ask("-C build summary"), "units"), 1);
    shell("buildtally stop && : >go");
    wait_until("grep -qx 2 status");

    /* A client that asks for no stream gets the same rows in a file. */
    ck_assert_int_eq(json_integer(ask("-C build export ndjson -o streamed"), "lines"), 30001);
    const int connection =
        connect_and_send(arena_format(&scratch,
                                      "{\"command\":\"export\",\"cwd\":\"%s/"
                                      "build\",\"arguments\":[\"ndjson\"],\"options\":{\"output\":\"-\"}}\n",
                                      test_directory()));
    cJSON *reply = cJSON_Parse(daemon_receive(connection));
    shell("cmp streamed '%s'", json_string(reply, "file"));
    cJSON_Delete(reply);
    ck_assert_contains(attempt("buildtally -C build export ndjson -o /dev/full").err, "No space left");
    ck_assert_str_eq(shell("buildtally -C build export ndjson --in none -o streamed >&2 && wc -c <streamed"),
                     "0");
}
END_TEST

START_TEST(a_run_can_end_after_its_directory_is_unwatched)
{
    watch_a_trace();
    const pid_t pid = daemon_pid();
    ck_assert_contains(shell("buildtally -C build run -- buildtally unwatch build 2>&1"), "Stopped watching");
    ck_assert_int_eq(json_integer(ask("status"), "pid"), pid);
}
END_TEST

SUITE("clients", socat_is_a_client, a_hundred_clients_each_see_the_trace_that_they_wrote,
      clients_that_stall_hold_up_nobody, clients_that_vanish_leave_nothing_behind,
      garbage_gets_an_error_and_the_connection_goes_on, an_endless_request_is_refused_at_the_limit,
      a_client_of_another_user_is_refused, sql_cannot_write_or_reach_a_file,
      endless_sql_holds_up_nobody_and_ends_with_its_client, sql_is_stopped_at_its_limits,
      rows_are_streamed_and_a_slow_reader_holds_up_nobody, a_run_can_end_after_its_directory_is_unwatched)
