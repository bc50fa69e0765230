#include "store/user_sql.h"

#include "buildtally/format.h"
#include "embedded_session.h"
#include "model/symbol/symbol.h"
#include "store/fold_table.h"
#include "store/sql.h"

static void demangle(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    const char *symbol = (const char *)sqlite3_value_text(arguments[0]);
    if (!symbol)
        return;
    struct buffer name = {0};
    symbol_demangle(symbol, &name);
    sqlite3_result_text(context, buffer_text(&name), -1, free);
}

static int allow_only_reading(void *context, int action, const char *first, const char *second,
                              const char *database, const char *view)
{
    static const char *const describing_pragmas[] = {"table_info",      "table_xinfo", "table_list",
                                                     "integrity_check", "quick_check", NULL};
    static const char *const unsafe_functions[] = {"load_extension", "fts3_tokenizer", NULL};
    (void)context, (void)database, (void)view;
    switch (action) {
    case SQLITE_SELECT:
    case SQLITE_READ:
    case SQLITE_RECURSIVE:
    /* SQLite asks this as it declares a virtual table; sqlite3_stmt_readonly() stops a real update. */
    case SQLITE_UPDATE:
        return SQLITE_OK;
    case SQLITE_FUNCTION:
        return text_is_any(second, unsafe_functions) ? SQLITE_DENY : SQLITE_OK;
    case SQLITE_PRAGMA:
        return text_is_any(first, describing_pragmas) || (!second && text_same(first, "user_version"))
                   ? SQLITE_OK
                   : SQLITE_DENY;
    default:
        return SQLITE_DENY;
    }
}

static void prepare_session(struct store *store)
{
    store_register_fold(store);
    sql_check(store, sqlite3_create_function(store->db, "demangle", 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                                             NULL, demangle, NULL, NULL));
    sql_execute(store, embedded_session);
    sql_execute(store, "PRAGMA query_only = ON");
    sqlite3_limit(store->db, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_limit(store->db, SQLITE_LIMIT_LENGTH, USER_SQL_MAX_BYTES);
    sql_check(store, sqlite3_set_authorizer(store->db, allow_only_reading, NULL));
    store->deadline_us = clock_steady_us() + (int64_t)USER_SQL_MAX_SECONDS * SECOND_US;
}

static bool refuse_writing(struct error *err)
{
    error_set(err, ERROR_USAGE, "sql is read-only: it cannot write, attach a file or change a setting");
    return error_hint(err, "to work on a copy, run: buildtally export db -o FILE");
}

static bool report(struct store *store, int result, struct error *err)
{
    const char *message = sqlite3_errmsg(store->db);
    if (result == SQLITE_AUTH || result == SQLITE_READONLY || text_starts(message, "cannot modify"))
        return refuse_writing(err);
    if (result == SQLITE_INTERRUPT)
        return error_set(err, ERROR_CANCELLED, "the query was stopped at the limit of %d seconds",
                         USER_SQL_MAX_SECONDS);
    if (result == SQLITE_CORRUPT)
        return sql_check(store, result) || store_ok(store, err);
    error_set(err, ERROR_USAGE, "%s", message);
    return error_hint(err, "the views are units, links, headers, templates, functions, passes, unit_headers, "
                           "unit_templates, builds, compiles and labels");
}

static const char *hexadecimal(struct slice bytes, struct arena *arena)
{
    static const char digits[] = "0123456789abcdef";
    char *text = arena_alloc(arena, bytes.length * 2 + 1, 1);
    for (size_t i = 0; i < bytes.length; i++) {
        text[2 * i] = digits[(uint8_t)bytes.bytes[i] >> 4];
        text[2 * i + 1] = digits[(uint8_t)bytes.bytes[i] & 15];
    }
    return text;
}

static struct sql_field read_field(struct cursor *row, struct arena *arena)
{
    switch (sqlite3_column_type(row->statement, row->column)) {
    case SQLITE_INTEGER:
        return (struct sql_field){FIELD_INTEGER, .integer = cursor_integer(row)};
    case SQLITE_FLOAT:
        return (struct sql_field){FIELD_REAL, .real = sqlite3_column_double(row->statement, row->column++)};
    case SQLITE_TEXT:
        return (struct sql_field){FIELD_TEXT, .text = cursor_copy(row, arena)};
    case SQLITE_BLOB:
        return (struct sql_field){FIELD_TEXT, .text = hexadecimal(cursor_blob(row), arena)};
    default:
        row->column++;
        return (struct sql_field){.kind = FIELD_NULL};
    }
}

static bool read_rows(struct cursor *rows, struct sql_result *result, struct arena *arena, struct error *err)
{
    const int columns = sqlite3_column_count(rows->statement);
    for (int i = 0; i < columns; i++)
        VECTOR_PUSH(&result->columns, arena_string(arena, sqlite3_column_name(rows->statement, i)));
    size_t bytes = 0;
    int step = SQLITE_ROW;
    while ((step = sqlite3_step(rows->statement)) == SQLITE_ROW) {
        for (rows->column = 0; rows->column < columns;) {
            const struct sql_field field = read_field(rows, arena);
            VECTOR_PUSH(&result->fields, field);
            bytes += sizeof field + (field.text ? strlen(field.text) : 0);
            if (bytes > USER_SQL_MAX_BYTES) {
                error_set(err, ERROR_USAGE, "the result is larger than the limit of %d MiB",
                          USER_SQL_MAX_BYTES >> 20);
                return error_hint(err, "add a LIMIT, or stream the rows with: buildtally export ndjson");
            }
        }
    }
    return step == SQLITE_DONE || report(rows->store, step, err);
}

static bool run(struct cursor *rows, const char *text, struct sql_result *result, struct arena *arena,
                struct error *err)
{
    sqlite3 *db = rows->store->db;
    const char *rest = NULL;
    const int prepared = sqlite3_prepare_v2(db, text, -1, &rows->statement, &rest);
    if (prepared != SQLITE_OK)
        return report(rows->store, prepared, err);
    if (!rows->statement)
        return error_set(err, ERROR_USAGE, "the query is empty");
    if (!sqlite3_stmt_readonly(rows->statement))
        return refuse_writing(err);
    sqlite3_stmt *second = NULL;
    const bool has_more = sqlite3_prepare_v2(db, rest, -1, &second, NULL) != SQLITE_OK || second;
    sqlite3_finalize(second);
    return has_more ? error_set(err, ERROR_USAGE, "give one statement at a time")
                    : read_rows(rows, result, arena, err);
}

bool store_run_user_sql(struct store *store, const char *text, struct sql_result *result, struct arena *arena,
                        struct error *err)
{
    struct cursor rows = {.store = store};
    *result = (struct sql_result){0};
    prepare_session(store);
    const bool ok = store_ok(store, err) && run(&rows, text, result, arena, err);
    sqlite3_finalize(rows.statement);
    store->deadline_us = 0;
    sql_check(store, sqlite3_set_authorizer(store->db, NULL, NULL));
    arena_adopt(arena, result->columns.items);
    arena_adopt(arena, result->fields.items);
    return ok;
}
