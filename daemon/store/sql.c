#include "store/sql.h"

#include "embedded_statements.h"

#include <assert.h>

static const char *const span_kind_names[SPAN_KIND_COUNT] = {"header", "template", "function", "pass",
                                                             "other"};

const char *const sql_home_marks[HOME_SPELLING_COUNT] = {"$USER_HOME", "$USER_LINK"};

static void record_failure(struct store *store, int result)
{
    struct error *err = &store->failure;
    const char *path = sqlite3_db_filename(store->db, "main");
    const int cause = sqlite3_system_errno(store->db);
    switch (result & 0xFF) {
    case SQLITE_INTERRUPT:
        error_set(err, ERROR_CANCELLED, "cancelled");
        break;
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
        error_set(err, ERROR_DAMAGED_DATABASE, "the database '%s' is damaged: %s", path,
                  sqlite3_errstr(result));
        break;
    case SQLITE_BUSY:
        error_set(err, ERROR_DATABASE, "the database '%s' is locked by another program", path);
        error_hint(err, "end that program's transaction, then ask again");
        break;
    case SQLITE_FULL:
    case SQLITE_IOERR:
        error_set(err, ERROR_DATABASE, "cannot use the database '%s': %s", path,
                  cause && result != SQLITE_FULL ? strerrordesc_np(cause) : sqlite3_errstr(result));
        error_hint(err, "if the disk or a quota is full, make room; the traces will then be read again");
        break;
    default:
        error_set(err, ERROR_DATABASE, "cannot use the database '%s': %s", path, sqlite3_errmsg(store->db));
    }
}

bool sql_check(struct store *store, int result)
{
    if (result != SQLITE_OK && result != SQLITE_ROW && result != SQLITE_DONE && !store_failed(store))
        record_failure(store, result);
    return !store_failed(store);
}

bool store_failed(const struct store *store)
{
    return store->failure.code != ERROR_NONE;
}

bool store_ok(const struct store *store, struct error *err)
{
    if (store_failed(store))
        *err = store->failure;
    return !store_failed(store);
}

void store_report_damage(struct store *store)
{
    sql_check(store, SQLITE_CORRUPT);
}

static void statement_text(enum statement statement, enum span_kind kind, struct buffer *out)
{
    static const char marker[] = "-- name: ";
    static const char placeholder[] = "{kind}";
    const char *at = embedded_statements;
    for (uint32_t i = 0; i <= statement; i++)
        at = strchrnul(strstr(at, marker), '\n');
    const char *next = strstr(at, marker);
    const char *end = next ? next : strchr(at, '\0');
    for (const char *found = NULL;
         (found = memmem(at, (size_t)(end - at), placeholder, strlen(placeholder)));) {
        buffer_add(out, at, (size_t)(found - at));
        buffer_add_text(out, span_kind_names[kind]);
        at = found + strlen(placeholder);
    }
    buffer_add(out, at, (size_t)(end - at));
}

static int bind(sqlite3_stmt *statement, int position, const struct value *value)
{
    const char *bytes = value->bytes.bytes ? value->bytes.bytes : "";
    switch (value->type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(statement, position, value->integer);
    case SQLITE_TEXT:
        return sqlite3_bind_text64(statement, position, bytes, value->bytes.length, SQLITE_STATIC,
                                   SQLITE_UTF8);
    case SQLITE_BLOB:
        return sqlite3_bind_blob64(statement, position, bytes, value->bytes.length, SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, position);
    }
}

static void repeat_last_row(struct buffer *text)
{
    struct arena arena = {0};
    const char *opening = strrchr(buffer_text(text), '(');
    const char *row = arena_copy(&arena, opening, strcspn(opening, ";"));
    text->count = (size_t)(opening - text->items);
    for (int i = 0; i < BATCH_ROWS; i++)
        buffer_format(text, "%s%s", i ? "," : "", row);
    arena_release(&arena);
}

static struct cursor start(struct store *store, enum statement statement, enum span_kind kind, bool is_batch,
                           const struct value *values)
{
    sqlite3_stmt **prepared = &store->statements[statement][kind][is_batch];
    if (store->cancelled && atomic_load_explicit(store->cancelled, memory_order_relaxed))
        sql_check(store, SQLITE_INTERRUPT);
    if (!*prepared && !store_failed(store)) {
        struct buffer text = {0};
        statement_text(statement, kind, &text);
        if (is_batch)
            repeat_last_row(&text);
        sql_check(store, sqlite3_prepare_v3(store->db, buffer_text(&text), -1, SQLITE_PREPARE_PERSISTENT,
                                            prepared, NULL));
        free(text.items);
    }
    if (*prepared && sqlite3_stmt_busy(*prepared))
        sqlite3_reset(*prepared);
    for (int i = 0; values[i].type && !store_failed(store); i++)
        sql_check(store, bind(*prepared, i + 1, &values[i]));
    return (struct cursor){.store = store, .statement = *prepared};
}

struct cursor sql_select(struct store *store, enum statement statement, enum span_kind kind,
                         const struct value *values)
{
    return start(store, statement, kind, false, values);
}

int64_t sql_run(struct store *store, enum statement statement, enum span_kind kind,
                const struct value *values)
{
    struct cursor cursor = sql_select(store, statement, kind, values);
    while (cursor_next(&cursor))
        continue;
    return store_failed(store) ? 0 : sqlite3_changes64(store->db);
}

int64_t sql_integer(struct store *store, enum statement statement, enum span_kind kind,
                    const struct value *values)
{
    struct cursor cursor = sql_select(store, statement, kind, values);
    const int64_t integer = cursor_next(&cursor) ? cursor_integer(&cursor) : 0;
    cursor_close(&cursor);
    return integer;
}

const char *sql_text(struct store *store, enum statement statement, enum span_kind kind,
                     const struct value *values, struct arena *arena)
{
    struct cursor cursor = sql_select(store, statement, kind, values);
    const char *text = cursor_next(&cursor) ? cursor_copy(&cursor, arena) : NULL;
    cursor_close(&cursor);
    return text;
}

void batch_add(struct batch *batch, const struct value *row)
{
    for (batch->columns = 0; row[batch->columns].type;)
        batch->columns++;
    assert(batch->columns <= BATCH_MOST_COLUMNS && batch->rows < BATCH_ROWS);
    memcpy(&batch->values[batch->rows++ * batch->columns], row, (batch->columns + 1) * sizeof *row);
    if (batch->rows == BATCH_ROWS) {
        struct cursor cursor = start(batch->store, batch->statement, batch->span_kind, true, batch->values);
        (void)cursor_next(&cursor);
        batch->rows = 0;
    }
}

void batch_finish(struct batch *batch)
{
    struct value row[BATCH_MOST_COLUMNS + 1] = {0};
    for (size_t i = 0; i < batch->rows; i++)
        sql_run(batch->store, batch->statement, batch->span_kind,
                memcpy(row, &batch->values[i * batch->columns], batch->columns * sizeof *row));
    batch->rows = 0;
}

void sql_execute(struct store *store, const char *script)
{
    if (script && !store_failed(store))
        sql_check(store, sqlite3_exec(store->db, script, NULL, NULL, NULL));
}

bool cursor_next(struct cursor *cursor)
{
    const int result = store_failed(cursor->store) ? SQLITE_DONE : sqlite3_step(cursor->statement);
    cursor->column = 0;
    if (result == SQLITE_ROW)
        return true;
    sql_check(cursor->store, result);
    cursor_close(cursor);
    return false;
}

void cursor_close(struct cursor *cursor)
{
    sqlite3_reset(cursor->statement); /* Its result only repeats that of the last step. */
}

int64_t cursor_integer(struct cursor *cursor)
{
    return sqlite3_column_int64(cursor->statement, cursor->column++);
}

uint32_t cursor_id(struct cursor *cursor)
{
    return (uint32_t)cursor_integer(cursor);
}

struct slice cursor_blob(struct cursor *cursor)
{
    const char *bytes = sqlite3_column_blob(cursor->statement, cursor->column);
    return (struct slice){bytes, (size_t)sqlite3_column_bytes(cursor->statement, cursor->column++)};
}

static struct slice expand_home(struct store *store, const char *text)
{
    for (size_t i = 0; i < HOME_SPELLING_COUNT; i++)
        text = text_replace_all(text, sql_home_marks[i], store->home.spellings[i], &store->texts);
    return slice_of(text);
}

struct slice cursor_text(struct cursor *cursor)
{
    const char *text = (const char *)sqlite3_column_text(cursor->statement, cursor->column);
    const size_t length = (size_t)sqlite3_column_bytes(cursor->statement, cursor->column++);
    return text && cursor->store->home.spellings[HOME_REAL] ? expand_home(cursor->store, text)
                                                            : (struct slice){text, length};
}

char *cursor_copy(struct cursor *cursor, struct arena *arena)
{
    const struct slice text = cursor_text(cursor);
    return text.bytes ? arena_copy(arena, text.bytes, text.length) : NULL;
}

struct slice cursor_required_text(struct cursor *cursor)
{
    const struct slice text = cursor_text(cursor);
    if (!text.bytes)
        store_report_damage(cursor->store);
    return text.bytes ? text : slice_of("");
}

char *cursor_required_copy(struct cursor *cursor, struct arena *arena)
{
    const struct slice text = cursor_required_text(cursor);
    return arena_copy(arena, text.bytes, text.length);
}
