/* SIGKILL at any moment loses nothing and counts nothing twice. */
#include "support/daemon.h"
#include "support/tiny_trace.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

enum { UNITS = 10, SPANS = 300 };

static int64_t traces_written;

/* Its total is like no other's, and it has names of its own, so that storing it takes a while. */
static void write_busy_trace(const char *path)
{
    const int64_t serial = traces_written++;
    struct tiny_span spans[SPANS + 1] = {PHASES(INT64_C(10) * SPANS + serial, 0)};
    for (int64_t i = 3; i < SPANS; i++)
        spans[i] =
            (struct tiny_span){i % 10 ? "InstantiateClass" : "Source", 10 * i, 9,
                               arena_format(&scratch, "/name/%" PRId64, i % 2 ? i : serial * SPANS + i)};
    write_text(path, tiny_trace(spans, clock_epoch_us()));
}

static void recompile_all(void)
{
    for (int unit = 0; unit < UNITS; unit++)
        write_busy_trace(arena_format(&scratch, "build/%d.json", unit));
}

struct victim {
    int connection;
    pid_t pid;
};

/* Asks nothing, so the daemon may still be recovering from the last kill. */
static struct victim start_victim(void)
{
    shell("buildtallyd");
    const int connection = daemon_connect();
    struct ucred peer;
    ck_assert_int_eq(getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}), 0);
    return (struct victim){connection, peer.pid};
}

static const char *request(const char *command)
{
    return arena_format(&scratch, "{\"command\":\"%s\",\"cwd\":\"%s/build\"}\n", command, test_directory());
}

static int64_t time_answer_us(const char *line)
{
    const struct victim victim = start_victim();
    const int64_t began_us = clock_steady_us();
    daemon_send(victim.connection, line);
    ck_assert_contains(daemon_receive(victim.connection), "\"exit_status\":0");
    ck_assert_int_eq(close(victim.connection), 0);
    return clock_steady_us() - began_us;
}

/* The work varies in length, so the kill comes within twice the usual. Says whether it beat the answer. */
static bool kill_during(struct victim victim, const char *line, int64_t length_us, uint64_t *seed)
{
    daemon_send(victim.connection, line);
    (void)usleep((useconds_t)random_below(seed, 2 * (uint64_t)length_us));
    daemon_signal(victim.pid, SIGKILL);
    const bool is_unanswered = !daemon_receive(victim.connection);
    ck_assert_int_eq(close(victim.connection), 0);
    return is_unanswered;
}

static void assert_sound(void)
{
    ck_assert_str_eq(database_query("build", "PRAGMA integrity_check"), "ok");
    ck_assert_str_eq(shell("buildtally -C build templates -n 0 --format csv"),
                     shell("buildtally -C build templates -n 0 --format csv --in '*'"));
}

static void assert_each_trace_is_stored_once(void)
{
    ck_assert_str_eq(database_query("build", "SELECT count(*), count(DISTINCT total_us), "
                                             "(SELECT sum(compiles) FROM builds) FROM compiles"),
                     arena_format(&scratch, "%" PRId64 "|%" PRId64 "|%" PRId64, traces_written,
                                  traces_written, traces_written));
}

START_TEST(kills_while_traces_arrive)
{
    uint64_t seed = 1;
    int early = 0;
    shell("buildtally watch build");
    recompile_all();
    int64_t length_us = time_answer_us(request("log"));
    for (int64_t round = 0; round < scaled(20, 200); round++) {
        const struct victim victim = start_victim();
        /* A trace that is overwritten before any daemon could store it is gone, so only stored ones are. */
        if (round % 4 == 0) {
            assert_each_trace_is_stored_once();
            recompile_all();
        }
        write_busy_trace(arena_format(&scratch, "build/new-%" PRId64 "/a.json", round));
        const bool is_early = kill_during(victim, request("log"), length_us, &seed);
        early += is_early;
        length_us += is_early ? length_us / 16 : -length_us / 5; /* Recovery slows as the database grows. */
    }
    assert_each_trace_is_stored_once();
    assert_sound();
    assert_equals_fresh_scan("build");
    remark("%d of %d kills came before the answer", early, (int)scaled(20, 200));
}
END_TEST

/* Six builds, the second with a label. */
static void write_history(void)
{
    shell("buildtally watch build");
    for (int build = 1; build <= 6; build++) {
        recompile_all();
        shell("buildtally -C build %s", build == 2 ? "mark kept" : "log");
    }
}

static const char *kept_figures(void)
{
    return shell(
        "cd build && for at in '' '--at kept'; do buildtally templates -n 0 --format csv $at; done | cksum");
}

START_TEST(kills_during_gc)
{
    static const char restore[] =
        "buildtally stop && rm -r \"$BUILDTALLY_HOME\" && cp -a saved \"$BUILDTALLY_HOME\"";
    uint64_t seed = 2;
    int undone = 0;
    write_history();
    const char *figures = kept_figures();
    shell("buildtally stop && cp -a \"$BUILDTALLY_HOME\" saved");
    const int64_t length_us = time_answer_us(request("gc"));
    for (int64_t round = 0; round < scaled(6, 200); round++) {
        shell(restore);
        kill_during(start_victim(), request("gc"), length_us, &seed);
        const char *left =
            database_query("build", "SELECT count(*), (SELECT count(*) FROM builds) FROM compiles");
        ck_assert_msg(text_same(left, "60|6") || text_same(left, "20|2"), "half of it was done: %s", left);
        undone += text_same(left, "60|6");
        ck_assert_str_eq(kept_figures(), figures);
        assert_sound();
    }
    remark("%d of %d kills came before the commit", undone, (int)scaled(6, 200));
}
END_TEST

START_TEST(kills_during_merge)
{
    static const char merged_figures[] =
        "buildtally merge -o all.db one.db two.db >&2 && "
        "sqlite3 all.db 'PRAGMA integrity_check; SELECT * FROM templates' | cksum";
    uint64_t seed = 3;
    int early = 0;
    write_history();
    shell("buildtally -C build export db -o one.db");
    recompile_all();
    shell("buildtally -C build export db -o two.db && cksum one.db two.db >sums");
    const char *figures = shell(merged_figures);
    const char *line =
        arena_format(&scratch,
                     "{\"command\":\"merge\",\"cwd\":\"%s\",\"arguments\":[\"one.db\",\"two.db\"],"
                     "\"options\":{\"output\":\"all.db\"}}\n",
                     test_directory());
    const int64_t length_us = time_answer_us(line);
    for (int64_t round = 0; round < scaled(6, 200); round++) {
        early += kill_during(start_victim(), line, length_us, &seed);
        ck_assert_str_eq(shell(merged_figures), figures);
    }
    ck_assert_str_eq(shell("cksum one.db two.db | cmp - sums && ls"), "all.db\nbuild\none.db\nsums\ntwo.db");
    wait_until("[[ -z $(ls \"$BUILDTALLY_HOME/daemon.spool\") ]]");
    remark("%d of %d kills came before the answer", early, (int)scaled(6, 200));
}
END_TEST

/* A scan commits its compiles in parts, and the state only at its end. */
START_TEST(a_scan_that_is_cut_short_goes_on_as_one_build)
{
    enum { MANY = 600, ROUNDS = 2 };
    for (int round = 1; round <= ROUNDS; round++) {
        for (int unit = 0; unit < MANY; unit++)
            write_busy_trace(arena_format(&scratch, "build/%d.json", unit));
        const struct victim victim = start_victim();
        daemon_send(victim.connection,
                    arena_format(&scratch, "{\"command\":\"watch\",\"arguments\":[\"%s/build\"]}\n",
                                 test_directory()));
        wait_until("(($(sqlite3 -readonly \"$BUILDTALLY_HOME\"/*.db 'SELECT count(*) FROM _compile') > %d))",
                   (round - 1) * MANY);
        daemon_signal(victim.pid, SIGKILL);
        ck_assert_int_eq(close(victim.connection), 0);
        const cJSON *log = ask("-C build log");
        ck_assert_int_eq(json_length(log, "rows"), round);
        ck_assert_int_eq(json_integer(log, "rows.0.compiles"), MANY);
        assert_equals_fresh_scan("build");
        shell("buildtally stop");
    }
}
END_TEST

SUITE("crashes", kills_while_traces_arrive, a_scan_that_is_cut_short_goes_on_as_one_build, kills_during_gc,
      kills_during_merge)
