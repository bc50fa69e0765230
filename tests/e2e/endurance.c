/* A daemon that is left running does not grow with the compiles or the directories that it has seen. */
#include "buildtally/file.h"
#include "support/daemon.h"
#include "support/tiny_trace.h"

#include <inttypes.h>

enum { UNITS = 100, MOST_AWAKE = 48, LARGEST_LOG_BYTES = 32 << 20 };

struct footprint {
    int64_t memory_bytes, descriptors, log_bytes, database_bytes;
};

static int64_t size_of(const char *path)
{
    struct stat status;
    ck_assert_int_eq(stat(path, &status), 0);
    return status.st_size;
}

/* Each round is one build of every unit, followed by a question. */
static struct footprint recompile(pid_t pid, int64_t rounds)
{
    static const char *const questions[] = {"log", "diff", "summary", "templates --by template", "status"};
    const char *database = database_of("build");
    int64_t log_bytes = 0;
    for (int64_t round = 0; round < rounds; round++) {
        for (int unit = 0; unit < UNITS; unit++)
            write_plain_trace(arena_format(&scratch, "build/%d/%d.json", unit % 10, unit), 1000 + round);
        shell("buildtally -C build log && buildtally -C build %s",
              questions[round % (int64_t)COUNT_OF(questions)]);
        log_bytes = max_i64(log_bytes, size_of(arena_format(&scratch, "%s-wal", database)));
    }
    daemon_await_idle(pid, 100);
    const struct footprint footprint = {daemon_figure(pid, "RssAnon") << 10, daemon_descriptors(pid),
                                        log_bytes, size_of(database)};
    remark("%s more: %s of memory, %" PRId64 " descriptors, a log of at most %s, a database of %s",
           format_count(rounds * UNITS).text, format_bytes(footprint.memory_bytes).text,
           footprint.descriptors, format_bytes(footprint.log_bytes).text,
           format_bytes(footprint.database_bytes).text);
    return footprint;
}

START_TEST(memory_descriptors_and_the_log_stay_flat)
{
    const int64_t rounds = scaled(10, 500);
    shell("buildtally watch build");
    const pid_t pid = daemon_pid();
    const struct footprint half = recompile(pid, rounds);
    const struct footprint whole = recompile(pid, rounds);
    ck_assert_int_eq(strtoll(database_query("build", "SELECT count(*) FROM compiles"), NULL, 10),
                     2 * rounds * UNITS);
    ck_assert_int_eq(whole.descriptors, half.descriptors);
    ck_assert_int_le(whole.log_bytes, LARGEST_LOG_BYTES);
    if (!daemon_is_sanitized(pid))
        ck_assert_int_le(whole.memory_bytes, half.memory_bytes + (4 << 20));
}
END_TEST

static void use_directories(int count)
{
    for (int i = 0; i < count; i++)
        write_plain_trace(arena_format(&scratch, "job%d/a.json", i), 1000);
    shell("for i in $(seq 0 %d); do buildtally -C job$i log || exit; done", count - 1);
}

static void await_instances(pid_t pid)
{
    /* The daemon's own one, and for each directory one with a second descriptor. */
    wait_until("test $(find /proc/%d/fd -lname '*inotify' | wc -l) -le %d", pid, 1 + 2 * MOST_AWAKE);
}

START_TEST(directories_long_unused_sleep_until_they_are_built_in_or_asked_about)
{
    use_directories(MOST_AWAKE + 10);
    const char *database = json_string(ask("status"), "directories.0.database");
    await_instances(daemon_pid());
    ck_assert(cJSON_IsTrue(json_at(ask("status"), "directories.9.asleep")));
    ck_assert(cJSON_IsFalse(json_at(ask("status"), "directories.10.asleep")));

    write_plain_trace("job0/b.json", 1000);
    database_await(database, "SELECT count(*) FROM units", "2");
    write_plain_trace("job1/a.json", 5000);
    ck_assert_int_eq(json_integer(ask("-C job1 summary"), "total_us"), 5000);
    await_instances(daemon_pid());

    shell("buildtally stop");
    ck_assert(cJSON_IsFalse(json_at(ask("status"), "directories.0.asleep")));
    ck_assert(cJSON_IsTrue(json_at(ask("status"), "directories.2.asleep")));
    await_instances(daemon_pid());

    shell("touch -d '1 minute' job3/.ninja_log");
    ck_assert_contains(attempt("buildtally summary").err, "/job3', the last one built");
}
END_TEST

SUITE("endurance", memory_descriptors_and_the_log_stay_flat,
      directories_long_unused_sleep_until_they_are_built_in_or_asked_about)
