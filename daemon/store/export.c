#include "store/export.h"

#include "store/prune.h"
#include "store/sql.h"

static void give_text(sqlite3_context *context, sqlite3_value *original, const char *text)
{
    if (text == (const char *)sqlite3_value_text(original))
        sqlite3_result_value(context, original);
    else
        sqlite3_result_text(context, text, -1, SQLITE_TRANSIENT);
}

/* Implements the SQL functions hide_home(), whose user data is the home, and hide_values(), which has no user
 * data. */
static void hide(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    const struct user_home *home = sqlite3_user_data(context);
    const char *text = sqlite3_value_type(arguments[0]) == SQLITE_TEXT
                           ? (const char *)sqlite3_value_text(arguments[0])
                           : NULL;
    if (!text) {
        sqlite3_result_value(context, arguments[0]);
        return;
    }
    struct arena arena = {0};
    for (size_t i = 0; home && i < HOME_SPELLING_COUNT; i++)
        text = privacy_replace_path(text, home->spellings[i], sql_home_marks[i], &arena);
    give_text(context, arguments[0], home ? text : privacy_hide_values(text, &arena));
    arena_release(&arena);
}

static void register_hide(struct store *store, const char *name, struct user_home *home)
{
    sql_check(store, sqlite3_create_function(store->db, name, 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC, home,
                                             hide, NULL, NULL));
}

void store_remove_secrets(struct store *store, struct user_home home)
{
    struct arena arena = {0};
    register_hide(store, "hide_values", NULL);
    register_hide(store, "hide_home", &home);
    store_begin(store);
    store_prune_other_names(store); /* Unused names may include the flags of deleted builds. */
    sql_run(store, SQL_HIDE_VALUES_IN_FLAGS, NO_SPAN_KIND, NO_VALUES);
    sql_run(store, SQL_HIDE_VALUES_IN_COMPILER, NO_SPAN_KIND, NO_VALUES);
    sql_run(store, SQL_DROP_COMMANDS, NO_SPAN_KIND, NO_VALUES);
    sql_run(store, SQL_DROP_REPORT_POSITIONS, NO_SPAN_KIND, NO_VALUES);
    sql_execute(store, sql_text(store, SQL_HOME_HIDING_SCRIPT, NO_SPAN_KIND, NO_VALUES, &arena));
    /* What was deleted or replaced stays in free pages until the file is rewritten. */
    sql_execute(store, "COMMIT; VACUUM");
    arena_release(&arena);
}

bool store_export(struct store *store, const char *path, struct user_home home, struct error *err)
{
    struct store *copy = sql_copy(store, path);
    store_cancel_on(copy, store->cancelled);
    store_remove_secrets(copy, home);
    const bool ok = store_ok(copy, err);
    store_close(copy);
    return ok;
}

void store_read_home_as(struct store *store, struct user_home home)
{
    store->home.spellings[HOME_REAL] = home.spellings[HOME_REAL] ? home.spellings[HOME_REAL] : "/~";
    store->home.spellings[HOME_AS_SET] =
        home.spellings[HOME_AS_SET] ? home.spellings[HOME_AS_SET] : store->home.spellings[HOME_REAL];
}
