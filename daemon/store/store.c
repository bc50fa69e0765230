#include "store/store.h"

#include "buildtally/file.h"
#include "buildtally/format.h"
#include "store/migrate.h"
#include "store/sql.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum { BUSY_TIMEOUT_MS = 3000, STEPS_BETWEEN_CHECKS = 20000, CHECKPOINT_PAGES = 2000 };

/* An empty file has nothing to lose, so setting it up does not wait for the disk. */
static const char new_database_pragmas[] =
    "PRAGMA page_size = 8192; PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF;";
static const char writer_pragmas[] = "PRAGMA journal_mode = WAL; PRAGMA secure_delete = OFF;"
                                     "PRAGMA journal_size_limit = 33554432; PRAGMA cache_size = -16384;";
/* This can lose the last commits to a power cut but never damages the file, and a scan finds their traces
 * again. */
static const char durability_pragma[] = "PRAGMA synchronous = NORMAL;";

static void configure_sqlite(void)
{
    /* Counting allocations takes one lock for all threads. This fails harmlessly once SQLite is in use. */
    (void)sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

static int should_stop(void *context)
{
    const struct store *store = context;
    return (store->cancelled && atomic_load(store->cancelled)) ||
           (store->deadline_us && clock_steady_us() > store->deadline_us);
}

static void connect_to(struct store *store, const char *path, int flags)
{
    if (sqlite3_open_v2(path, &store->db, flags | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK) {
        errno = sqlite3_system_errno(store->db);
        error_system(&store->failure, "cannot open the database '%s'", path);
        return;
    }
    sql_check(store, sqlite3_busy_timeout(store->db, BUSY_TIMEOUT_MS));
    sqlite3_progress_handler(store->db, STEPS_BETWEEN_CHECKS, should_stop, store);
}

static void finalize_statements(struct store *store)
{
    for (sqlite3_stmt *statement = NULL; store->db && (statement = sqlite3_next_stmt(store->db, NULL));)
        sqlite3_finalize(statement);
    memset(store->statements, 0, sizeof store->statements);
}

static void copy_pages(struct store *copy, sqlite3 *original)
{
    sqlite3_backup *backup =
        store_failed(copy) ? NULL : sqlite3_backup_init(copy->db, "main", original, "main");
    sql_check(copy, backup ? sqlite3_backup_step(backup, -1) : SQLITE_ERROR);
    sql_check(copy, sqlite3_backup_finish(backup));
}

/* Copies the database to a temporary one, and uses that from now on. */
static void work_on_copy(struct store *store)
{
    finalize_statements(store);
    sqlite3 *original = store->db;
    connect_to(store, "", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    copy_pages(store, original);
    sqlite3_close(original);
}

static bool prepare_format(struct store *store, bool is_empty, struct error *err)
{
    const bool is_outdated = store_is_outdated(store, store_migrations);
    if (store->mode == STORE_WRITER) {
        sql_execute(store, is_empty ? new_database_pragmas : "");
        sql_execute(store, writer_pragmas);
        store_defer_checkpoints(store, false);
    } else if (is_outdated) {
        work_on_copy(store);
    }
    if (!store_ok(store, err) || (is_outdated && !store_migrate(store, store_migrations, err)))
        return false;
    sql_execute(store, durability_pragma);
    return store_ok(store, err);
}

struct store *store_open(const char *path, enum store_mode mode, struct error *err)
{
    static const int flags[] = {[STORE_WRITER] = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE,
                                [STORE_READER] = SQLITE_OPEN_READWRITE, /* So that it can checkpoint. */
                                [STORE_EXPORTED] = SQLITE_OPEN_READONLY};
    static pthread_once_t configured = PTHREAD_ONCE_INIT;
    (void)pthread_once(&configured, configure_sqlite);
    struct stat status = {0};
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        error_set(err, ERROR_BAD_INPUT, "'%s' is not a database file", path);
        return NULL;
    }
    struct store *store = memory_zeroed(1, sizeof *store);
    store->mode = mode;
    connect_to(store, path, flags[mode]);
    if (prepare_format(store, status.st_size == 0, err))
        return store;
    store_leave_untouched(store);
    store_close(store);
    return NULL;
}

bool store_is_database(const char *path)
{
    /* Closing a descriptor of our own would drop the locks that this process holds on a live database. */
    struct stat status;
    sqlite3 *db = NULL;
    const bool is_database = stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
                             sqlite3_open_v2(path, &db, SQLITE_OPEN_READONLY, NULL) == SQLITE_OK &&
                             sqlite3_exec(db, "PRAGMA user_version", NULL, NULL, NULL) != SQLITE_NOTADB;
    sqlite3_close(db);
    return is_database;
}

void store_close(struct store *store)
{
    if (!store)
        return;
    finalize_statements(store);
    sqlite3_close(store->db);
    arena_release(&store->texts);
    free(store);
}

void store_cancel_on(struct store *store, const atomic_bool *flag)
{
    store->cancelled = flag;
}

void store_defer_checkpoints(struct store *store, bool is_deferred)
{
    if (!store_failed(store))
        sql_check(store, sqlite3_wal_autocheckpoint(store->db, is_deferred ? 0 : CHECKPOINT_PAGES));
}

void store_checkpoint(struct store *store)
{
    /* PASSIVE does not block the writer. TRUNCATE blocks it briefly, and gives up if the database is busy. */
    static const int modes[] = {SQLITE_CHECKPOINT_PASSIVE, SQLITE_CHECKPOINT_TRUNCATE};
    sql_check(store, sqlite3_busy_timeout(store->db, 0));
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        const int result = sqlite3_wal_checkpoint_v2(store->db, NULL, modes[i], NULL, NULL);
        sql_check(store, result == SQLITE_BUSY ? SQLITE_OK : result);
    }
    sql_check(store, sqlite3_busy_timeout(store->db, BUSY_TIMEOUT_MS));
}

void store_shed_cache(struct store *store)
{
    sql_check(store, sqlite3_db_release_memory(store->db));
}

void store_stand_alone(struct store *store)
{
    sql_execute(store, "PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF");
}

struct store *sql_copy(struct store *store, const char *path)
{
    struct store *copy = memory_zeroed(1, sizeof *copy);
    connect_to(copy, path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    store_stand_alone(copy);
    copy_pages(copy, store->db);
    /* The copy inherits WAL mode, in which even reading needs a writable directory. */
    sql_execute(copy, "PRAGMA user_version; PRAGMA journal_mode = DELETE");
    store_stand_alone(copy);
    return copy;
}

const char *store_path(const struct store *store)
{
    return sqlite3_db_filename(store->db, "main");
}

bool store_has_moved(struct store *store)
{
    int has_moved = 0;
    return sqlite3_file_control(store->db, "main", SQLITE_FCNTL_HAS_MOVED, &has_moved) == SQLITE_OK &&
           has_moved;
}

void store_leave_untouched(struct store *store)
{
    if (store->db)
        sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
}

const char *store_set_aside(const char *path, struct arena *arena, struct error *err)
{
    static const char *const parts[] = {"-wal", "-shm", ""};
    /* The name is new, so a plain rename() replaces nothing. NFS refuses RENAME_NOREPLACE. */
    const char *aside = NULL;
    for (int64_t number = clock_epoch_us(); !aside || file_exists(aside); number++)
        aside = arena_format(arena, "%s.damaged-%" PRId64, path, number);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const char *from = arena_format(arena, "%s%s", path, parts[i]);
        if (rename(from, arena_format(arena, "%s%s", aside, parts[i])) != 0 && errno != ENOENT) {
            error_system(err, "cannot set the damaged database '%s' aside", from);
            return NULL;
        }
    }
    return aside;
}

/* The paths in `folder` that start with `prefix`. Even the vector belongs to `arena`. */
static bool list_files(const char *folder, const char *prefix, struct strings *paths, struct arena *arena)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return false;
    for (const struct dirent *entry = NULL; (entry = readdir(listing));) {
        const char *path = path_join(arena, folder, entry->d_name);
        if (text_starts(path, prefix) && !text_is_any(entry->d_name, ANY_OF(".", "..")))
            VECTOR_PUSH(paths, path);
    }
    arena_adopt(arena, (void *)paths->items);
    (void)closedir(listing);
    return true;
}

/* Also a folder of files, such as that of the recorded steps. */
static bool delete_file(const char *path, struct arena *arena, struct error *err)
{
    struct strings inside = {0};
    if (unlink(path) != 0 && errno == EISDIR && list_files(path, path, &inside, arena))
        for (size_t i = 0; i < inside.count; i++)
            (void)unlink(inside.items[i]); /* If one stays, so does the folder, which is reported. */
    return remove(path) == 0 || errno == ENOENT || error_system(err, "cannot delete '%s'", path);
}

bool store_delete(const char *path, struct error *err)
{
    struct arena arena = {0};
    struct strings files = {0};
    const char *folder = path_parent(&arena, path);
    bool ok = list_files(folder, path, &files, &arena) || error_system(err, "cannot list '%s'", folder);
    for (size_t i = 0; ok && i < files.count; i++)
        ok = delete_file(files.items[i], &arena, err);
    arena_release(&arena);
    return ok;
}
