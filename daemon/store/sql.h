/* Running the statements of schema/statements/. For this folder only. */
#pragma once

#include "buildtally/privacy.h"
#include "model/compile.h"
#include "statement_names.h"
#include "store/store.h"

#include <sqlite3.h>

struct store {
    sqlite3 *db;
    enum store_mode mode;
    sqlite3_stmt *statements[SQL_COUNT][SPAN_KIND_COUNT][2]; /* For one row, and for a batch. */
    const atomic_bool *cancelled;
    int64_t deadline_us; /* On the steady clock; 0 for none. */
    int64_t stamped_changes;
    int64_t last_version; /* As last looked up. */
    struct error failure;
    struct user_home home; /* Replaces sql_home_marks in texts, unless zeroed. */
    struct arena texts;    /* Holds the texts after that replacement. */
};

/* The placeholders for the user's home in an export. */
extern const char *const sql_home_marks[HOME_SPELLING_COUNT];

/* Copies the open snapshot to a new database at `path`. Check the result with store_ok(). */
struct store *sql_copy(struct store *store, const char *path);

struct value {
    int type; /* SQLITE_INTEGER and the like; 0 ends a list. */
    int64_t integer;
    struct slice bytes;
};

static inline struct value as_integer(int64_t integer)
{
    return (struct value){.type = SQLITE_INTEGER, .integer = integer};
}

static inline struct value as_slice(struct slice text)
{
    return (struct value){.type = SQLITE_TEXT, .bytes = text};
}

static inline struct value as_text(const char *text)
{
    return text ? as_slice(slice_of(text)) : (struct value){.type = SQLITE_NULL};
}

static inline struct value as_blob(struct slice bytes)
{
    return (struct value){.type = SQLITE_BLOB, .bytes = bytes};
}

#define VALUES(...) ((const struct value[]){__VA_ARGS__, {0}})
#define NO_VALUES ((const struct value[]){{0}})
/* For a statement that does not mention {kind}. */
#define NO_SPAN_KIND SPAN_HEADER

/* The rows of a SELECT. Bound values must outlive the cursor. Using the same statement again invalidates it.
 */
struct cursor {
    struct store *store;
    sqlite3_stmt *statement;
    int column;
};

struct cursor sql_select(struct store *store, enum statement statement, enum span_kind kind,
                         const struct value *values);
/* Returns how many rows changed. */
int64_t sql_run(struct store *store, enum statement statement, enum span_kind kind,
                const struct value *values);
/* The first column of the first row; 0 when there is none. */
int64_t sql_integer(struct store *store, enum statement statement, enum span_kind kind,
                    const struct value *values);
/* The same for a text; NULL when there is none. */
const char *sql_text(struct store *store, enum statement statement, enum span_kind kind,
                     const struct value *values, struct arena *arena);
/* Rows for an INSERT that ends with its VALUES. They are inserted together, as starting a statement costs
 * more than a row does. Set the first three fields. Texts must last until batch_finish(). */
enum { BATCH_ROWS = 32, BATCH_MOST_COLUMNS = 6 };
struct batch {
    struct store *store;
    enum statement statement;
    enum span_kind span_kind;
    size_t rows, columns;
    struct value values[BATCH_ROWS * BATCH_MOST_COLUMNS + 1];
};
void batch_add(struct batch *batch, const struct value *row);
void batch_finish(struct batch *batch);
/* For scripts and pragmas, which take no values. NULL does nothing. */
void sql_execute(struct store *store, const char *script);
/* Sets a key of _meta to a random value. A counter could repeat in a database that replaces this one. */
void sql_set_random(struct store *store, const char *key);
/* Records `result` as the store's failure unless it is a success. Returns false if the store has failed. */
bool sql_check(struct store *store, int result);

bool cursor_next(struct cursor *cursor);
/* For leaving before the last row. */
void cursor_close(struct cursor *cursor);
/* Each takes the next column. What they point to lasts until the cursor moves. */
int64_t cursor_integer(struct cursor *cursor);
uint32_t cursor_id(struct cursor *cursor);
struct slice cursor_blob(struct cursor *cursor);
/* `bytes` is NULL for NULL, and else ends with a NUL. */
struct slice cursor_text(struct cursor *cursor);
char *cursor_copy(struct cursor *cursor, struct arena *arena);
/* For a NOT NULL column, where only damage puts a NULL. That is reported, and read as "". */
struct slice cursor_required_text(struct cursor *cursor);
char *cursor_required_copy(struct cursor *cursor, struct arena *arena);
