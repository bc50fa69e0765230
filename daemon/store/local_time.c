#include "store/local_time.h"

#include "store/sql.h"

#include <inttypes.h>

/* Stands in for one of SQLite's functions, and has the real one do the work. */
struct date_function {
    const char *name;
    int time_position; /* Of the argument that the modifiers follow. */
    struct time_zone zone;
    sqlite3 *plain; /* A connection that still has the real function; opened on first use. */
};

/* The arguments of one call. A modifier that names the zone is replaced by a shift. */
struct call {
    sqlite3_value **values;
    const char **shifts;
    struct arena arena;
};

/* The statement has its row ready. NULL on failure. */
static sqlite3_stmt *evaluate(sqlite3 *db, const char *name, struct call *call, int first, int end)
{
    struct buffer text = {0};
    sqlite3_stmt *statement = NULL;
    buffer_format(&text, "SELECT %s(", name);
    for (int i = first; i < end; i++)
        buffer_add_text(&text, i > first ? ", ?" : "?");
    buffer_add_text(&text, ")");
    int result = sqlite3_prepare_v2(db, buffer_text(&text), -1, &statement, NULL);
    free(text.items);
    for (int i = first; result == SQLITE_OK && i < end; i++)
        result = call->shifts[i] ? sqlite3_bind_text(statement, i - first + 1, call->shifts[i], -1, NULL)
                                 : sqlite3_bind_value(statement, i - first + 1, call->values[i]);
    if (result == SQLITE_OK && sqlite3_step(statement) == SQLITE_ROW)
        return statement;
    sqlite3_finalize(statement);
    return NULL;
}

static bool replace_by_shift(const struct date_function *function, struct call *call, int position,
                             bool to_local)
{
    sqlite3_stmt *so_far = evaluate(function->plain, "unixepoch", call, function->time_position, position);
    if (!so_far)
        return false;
    const int64_t time_s = sqlite3_column_int64(so_far, 0);
    const int64_t offset_s = time_zone_offset_s(function->zone, time_s);
    sqlite3_finalize(so_far);
    call->shifts[position] =
        arena_format(&call->arena, "%+" PRId64 " seconds",
                     to_local ? offset_s : -time_zone_offset_s(function->zone, time_s - offset_s));
    return true;
}

static void run(sqlite3_context *context, int count, sqlite3_value **values)
{
    struct date_function *function = sqlite3_user_data(context);
    struct call call = {.values = values};
    call.shifts = (const char **)arena_alloc(&call.arena, (size_t)count + 1, sizeof *call.shifts);
    bool ok = function->plain || sqlite3_open(":memory:", &function->plain) == SQLITE_OK;
    for (int i = function->time_position + 1; ok && i < count; i++) {
        const char *modifier = (const char *)sqlite3_value_text(values[i]);
        const bool to_local = sqlite3_stricmp(modifier, "localtime") == 0;
        if (to_local || sqlite3_stricmp(modifier, "utc") == 0)
            ok = replace_by_shift(function, &call, i, to_local);
    }
    sqlite3_stmt *result = ok ? evaluate(function->plain, function->name, &call, 0, count) : NULL;
    if (result)
        sqlite3_result_value(context, sqlite3_column_value(result, 0));
    else
        sqlite3_result_error(context, sqlite3_errmsg(function->plain), -1);
    sqlite3_finalize(result);
    arena_release(&call.arena);
}

static void destroy(void *data)
{
    struct date_function *function = data;
    sqlite3_close(function->plain);
    free(function);
}

void store_use_time_zone(struct store *store, struct time_zone zone)
{
    static const char *const names[] = {"date", "time", "datetime", "julianday", "unixepoch", "strftime"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct date_function *function = memory_zeroed(1, sizeof *function);
        *function = (struct date_function){names[i], text_same(names[i], "strftime"), zone, NULL};
        /* Called deterministic, as SQLite's own are, so that a call on constants is made only once. */
        sql_check(store,
                  sqlite3_create_function_v2(store->db, names[i], -1, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                                             function, run, NULL, NULL, destroy));
    }
}
