/* SQL that a user wrote. */
#pragma once

#include "store/store.h"

enum { USER_SQL_MAX_SECONDS = 30, USER_SQL_MAX_BYTES = 256 << 20 };

enum sql_field_kind { FIELD_NULL, FIELD_INTEGER, FIELD_REAL, FIELD_TEXT };

struct sql_field {
    enum sql_field_kind kind;
    int64_t integer;
    double real;
    const char *text; /* A blob comes as hexadecimal digits. */
};

struct sql_result {
    struct strings columns;
    VECTOR(struct sql_field) fields; /* Row after row. */
};

/* Runs one read-only statement, within the limits above. The result belongs to `arena`. This leaves temporary
 * views and an authorizer on the store, so do not reuse it. */
bool store_run_user_sql(struct store *store, const char *text, struct sql_result *result, struct arena *arena,
                        struct error *err);
