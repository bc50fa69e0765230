#include "store/migrate.h"
#include "buildtally/format.h"
#include "support/daemon.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

/* It rewrites more pages than the cache holds, so some reach the disk before the commit. */
#define SECOND_SCRIPT                                                                                        \
    "ALTER TABLE _other_name ADD COLUMN size INT; UPDATE _other_name SET size = length(name);"

static struct store *open_writer(void)
{
    struct error err = {0};
    struct store *store = store_open("test.db", STORE_WRITER, &err);
    ck_assert_msg(store, "%s", err.message);
    return store;
}

static const char *query(const char *sql)
{
    return shell("sqlite3 test.db \"%s\"", sql);
}

/* Returns its version. */
static int64_t write_current_database(void)
{
    store_close(open_writer());
    query("INSERT INTO _other_name SELECT value, printf('%.*c', 1000, 'x') FROM generate_series(1, 20000); "
          "INSERT INTO _label VALUES ('kept', 1)");
    return strtoll(query("PRAGMA user_version"), NULL, 10);
}

/* As the next release would, if `script` were its change. */
static bool migrate_with(const char *script, struct error *err)
{
    struct strings scripts = {0};
    for (const char *const *released = store_migrations; *released; released++)
        VECTOR_PUSH(&scripts, *released);
    VECTOR_PUSH(&scripts, script);
    VECTOR_PUSH(&scripts, NULL);
    struct store *store = open_writer();
    const bool ok = store_is_outdated(store, scripts.items) && store_migrate(store, scripts.items, err);
    store_close(store);
    free(scripts.items);
    return ok;
}

/* Asserts that it is whole in one version or the other. */
static bool is_migrated(int64_t old_version)
{
    ck_assert_str_eq(
        query("PRAGMA integrity_check; SELECT count(*) FROM _other_name; SELECT label FROM labels"),
        "ok\n20000\nkept");
    const bool is_new = strtoll(query("PRAGMA user_version"), NULL, 10) == old_version + 1;
    ck_assert_str_eq(query("SELECT count(*) FROM pragma_table_info('_other_name') WHERE name = 'size'"),
                     is_new ? "1" : "0");
    if (is_new)
        ck_assert_str_eq(query("SELECT sum(size) FROM _other_name"), "20000000");
    return is_new;
}

START_TEST(a_migration_that_fails_changes_nothing)
{
    const int64_t version = write_current_database();
    struct error err = {0};
    ck_assert(!migrate_with(SECOND_SCRIPT "DROP TABLE absent", &err));
    ck_assert_contains(err.message, "absent");
    ck_assert(!is_migrated(version));
}
END_TEST

START_TEST(a_newer_database_is_refused_untouched)
{
    const int64_t version = write_current_database();
    struct error err = {0};
    ck_assert(migrate_with(SECOND_SCRIPT, &err) && is_migrated(version));
    shell("cp test.db before");
    for (enum store_mode mode = STORE_WRITER; mode <= STORE_EXPORTED; mode++) {
        ck_assert_ptr_null(store_open("test.db", mode, &err));
        ck_assert_contains(err.message, "from a newer buildtally");
        shell("cmp test.db before");
    }
}
END_TEST

static pid_t start_migration(void)
{
    shell("rm -f test.db* && cp old.db test.db");
    const pid_t child = fork();
    ck_assert_int_ge(child, 0);
    if (!child)
        _exit(!migrate_with(SECOND_SCRIPT, &(struct error){0}));
    return child;
}

START_TEST(a_migration_killed_at_any_moment_is_all_or_nothing)
{
    const int64_t version = write_current_database();
    shell("cp test.db old.db");
    pid_t child = start_migration();
    const int64_t began_us = clock_steady_us();
    ck_assert_int_eq(waitpid(child, NULL, 0), child);
    const int64_t length_us = clock_steady_us() - began_us;
    uint64_t seed = 1;
    int undone = 0;
    int64_t rounds = 0;
    for (; rounds < scaled(8, 200) || !undone; rounds++) {
        ck_assert_msg(rounds < scaled(8, 200) + 100, "no kill came before the commit");
        child = start_migration();
        (void)usleep((useconds_t)random_below(&seed, (uint64_t)length_us));
        ck_assert(kill(child, SIGKILL) == 0 && waitpid(child, NULL, 0) == child);
        if (!is_migrated(version)) {
            undone++;
            ck_assert(migrate_with(SECOND_SCRIPT, &(struct error){0}) && is_migrated(version));
        }
    }
    remark("%d of %d kills came before the commit", undone, (int)rounds);
}
END_TEST

SUITE("migrate", a_migration_that_fails_changes_nothing, a_newer_database_is_refused_untouched,
      a_migration_killed_at_any_moment_is_all_or_nothing)
