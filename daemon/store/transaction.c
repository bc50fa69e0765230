/* Transactions, and the key-value table _meta, in which each commit leaves a stamp. */
#include "store/sql.h"

#include <assert.h>

static bool is_in_transaction(const struct store *store)
{
    return !sqlite3_get_autocommit(store->db);
}

void store_begin(struct store *store)
{
    if (!is_in_transaction(store))
        sql_run(store, store->mode == STORE_WRITER ? SQL_BEGIN_WRITE : SQL_BEGIN_READ, NO_SPAN_KIND,
                NO_VALUES);
}

bool store_end(struct store *store, struct error *err)
{
    for (sqlite3_stmt *statement = NULL; (statement = sqlite3_next_stmt(store->db, statement));)
        sqlite3_reset(statement);
    if (is_in_transaction(store) && sqlite3_total_changes64(store->db) != store->stamped_changes)
        sql_set_random(store, "stamp");
    store->stamped_changes = sqlite3_total_changes64(store->db);
    if (is_in_transaction(store))
        sql_run(store, SQL_COMMIT, NO_SPAN_KIND, NO_VALUES);
    const bool ok = store_ok(store, err);
    store->failure.code = ERROR_NONE;
    /* Its result is ignored, because the first failure is the one to report. */
    if (is_in_transaction(store))
        (void)sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    return ok;
}

void store_commit_and_go_on(struct store *store)
{
    assert(store->mode == STORE_WRITER);
    struct error err = {0};
    if (store_end(store, &err))
        store_begin(store);
    else
        store->failure = err;
}

void store_roll_back(struct store *store)
{
    sql_execute(store, "ROLLBACK");
}

void sql_set_random(struct store *store, const char *key)
{
    int64_t value = 0;
    sqlite3_randomness(sizeof value, &value);
    store_set_meta_integer(store, key, value);
}

int64_t store_stamp(struct store *store)
{
    return store_meta_integer(store, "stamp");
}

const char *store_meta_text(struct store *store, const char *key, struct arena *arena)
{
    return sql_text(store, SQL_META, NO_SPAN_KIND, VALUES(as_text(key)), arena);
}

int64_t store_meta_integer(struct store *store, const char *key)
{
    return sql_integer(store, SQL_META, NO_SPAN_KIND, VALUES(as_text(key)));
}

void store_set_meta_text(struct store *store, const char *key, const char *value)
{
    sql_run(store, SQL_SET_META, NO_SPAN_KIND, VALUES(as_text(key), as_text(value)));
}

void store_set_meta_integer(struct store *store, const char *key, int64_t value)
{
    sql_run(store, SQL_SET_META, NO_SPAN_KIND, VALUES(as_text(key), as_integer(value)));
}
