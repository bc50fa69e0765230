/* SIGKILL at any moment loses nothing and counts nothing twice. */
#include "support/daemon.h"
#include "support/tiny_trace.h"

#include <fcntl.h>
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

/* SQLite's writer locks one byte of the file beside the database. */
static bool is_writing(void)
{
    enum { WRITE_LOCK_BYTE = 120 };
    const int file = open(shell("echo \"$BUILDTALLY_HOME\"/*.db-shm"), O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    struct flock lock = {.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = WRITE_LOCK_BYTE, .l_len = 1};
    ck_assert_int_eq(fcntl(file, F_GETLK, &lock), 0);
    ck_assert_int_eq(close(file), 0);
    return lock.l_type != F_UNLCK;
}

static bool has_unfinished_output(void)
{
    return *shell("find \"$BUILDTALLY_HOME\" -path '*.spool/*' -type f") != '\0';
}

struct kills {
    uint64_t seed;
    int64_t length_us;        /* About how long the work takes. */
    bool (*is_at_work)(void); /* Asked while the daemon is stopped. */
    int64_t count, in_mid_work;
};

/* Goes on past `least` kills until one has landed in mid-work, without which the test would show nothing. */
static bool needs_another(const struct kills *kills, int64_t least)
{
    enum { MOST_EXTRA_KILLS = 100 };
    if (kills->count >= least && kills->in_mid_work) {
        remark("%" PRId64 " of %" PRId64 " kills landed in mid-work", kills->in_mid_work, kills->count);
        return false;
    }
    ck_assert_msg(kills->count < least + MOST_EXTRA_KILLS, "no kill landed in mid-work");
    return true;
}

/* The work varies in length, so the kill comes within twice the usual, and the next one's time follows it. */
static void kill_during(struct kills *kills, struct victim victim, const char *line)
{
    daemon_send(victim.connection, line);
    (void)usleep((useconds_t)random_below(&kills->seed, 2 * (uint64_t)kills->length_us));
    ck_assert_int_eq(kill(victim.pid, SIGSTOP), 0);
    wait_until("! grep -s '^State:.[RSD]' /proc/%d/task/*/status | grep .", victim.pid);
    const bool was_at_work = kills->is_at_work();
    daemon_signal(victim.pid, SIGKILL);
    const bool is_unanswered = !daemon_receive(victim.connection);
    ck_assert_int_eq(close(victim.connection), 0);
    kills->count++;
    kills->in_mid_work += was_at_work && is_unanswered;
    kills->length_us += is_unanswered ? kills->length_us / 16 : -kills->length_us / 5;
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
    shell("buildtally watch build");
    recompile_all();
    struct kills kills = {1, time_answer_us(request("log")), .is_at_work = is_writing};
    while (needs_another(&kills, scaled(20, 200))) {
        const struct victim victim = start_victim();
        /* A trace that is overwritten before any daemon could store it is gone, so only stored ones are. */
        if (kills.count % 4 == 0) {
            assert_each_trace_is_stored_once();
            recompile_all();
        }
        write_busy_trace(arena_format(&scratch, "build/new-%" PRId64 "/a.json", kills.count));
        kill_during(&kills, victim, request("log"));
    }
    assert_each_trace_is_stored_once();
    assert_sound();
    assert_equals_fresh_scan("build");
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
    write_history();
    const char *figures = kept_figures();
    shell("buildtally stop && cp -a \"$BUILDTALLY_HOME\" saved");
    struct kills kills = {2, time_answer_us(request("gc")), .is_at_work = is_writing};
    while (needs_another(&kills, scaled(6, 200))) {
        shell(restore);
        kill_during(&kills, start_victim(), request("gc"));
        const char *left =
            database_query("build", "SELECT count(*), (SELECT count(*) FROM builds) FROM compiles");
        ck_assert_msg(text_same(left, "60|6") || text_same(left, "20|2"), "half of it was done: %s", left);
        ck_assert_str_eq(kept_figures(), figures);
        assert_sound();
    }
}
END_TEST

START_TEST(kills_during_merge)
{
    static const char merged_figures[] =
        "buildtally merge -o all.db one.db two.db >&2 && "
        "sqlite3 all.db 'PRAGMA integrity_check; SELECT * FROM templates' | cksum";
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
    struct kills kills = {3, time_answer_us(line), .is_at_work = has_unfinished_output};
    while (needs_another(&kills, scaled(6, 200))) {
        kill_during(&kills, start_victim(), line);
        ck_assert_str_eq(shell(merged_figures), figures);
    }
    ck_assert_str_eq(shell("cksum one.db two.db | cmp - sums && ls"), "all.db\nbuild\none.db\nsums\ntwo.db");
    wait_until("[[ -z $(ls \"$BUILDTALLY_HOME/daemon.spool\") ]]");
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
