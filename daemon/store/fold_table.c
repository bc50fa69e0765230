#include "store/fold_table.h"

#include "store/names.h"
#include "store/sql.h"

enum fold_column { FOLD_ID, FOLD_TOTAL, FOLD_SELF, FOLD_COUNT, FOLD_KIND, FOLD_VALUE };

struct fold_table {
    sqlite3_vtab base;
    uint32_t last_keys[RANKED_KIND_COUNT];
};

struct fold_cursor {
    sqlite3_vtab_cursor base;
    struct tally tally;
    size_t position;
};

static int fold_connect(sqlite3 *db, void *model, int count, const char *const *arguments,
                        sqlite3_vtab **table, char **message)
{
    (void)count, (void)arguments, (void)message;
    const int result =
        sqlite3_declare_vtab(db, "CREATE TABLE x (id, total_us, self_us, count, kind HIDDEN, value HIDDEN)");
    if (result == SQLITE_OK)
        *table = memcpy(memory_zeroed(1, sizeof(struct fold_table)), model, sizeof(struct fold_table));
    return result;
}

static int fold_disconnect(sqlite3_vtab *table)
{
    free(table);
    return SQLITE_OK;
}

static int fold_plan(sqlite3_vtab *table, sqlite3_index_info *plan)
{
    (void)table;
    uint32_t given = 0;
    for (int i = 0; i < plan->nConstraint; i++) {
        const struct sqlite3_index_constraint *constraint = &plan->aConstraint[i];
        const int argument = constraint->iColumn - FOLD_KIND;
        if (argument >= 0 && constraint->usable && constraint->op == SQLITE_INDEX_CONSTRAINT_EQ &&
            !(given >> argument & 1)) {
            plan->aConstraintUsage[i] =
                (struct sqlite3_index_constraint_usage){.argvIndex = argument + 1, .omit = true};
            given |= 1U << argument;
        }
    }
    return given == 3 ? SQLITE_OK : SQLITE_CONSTRAINT;
}

static int fold_open(sqlite3_vtab *table, sqlite3_vtab_cursor **cursor)
{
    (void)table;
    *cursor = memory_zeroed(1, sizeof(struct fold_cursor));
    return SQLITE_OK;
}

static int fold_close(sqlite3_vtab_cursor *base)
{
    tally_release(&((struct fold_cursor *)base)->tally);
    free(base);
    return SQLITE_OK;
}

static int fold_start(sqlite3_vtab_cursor *base, int plan, const char *plan_text, int count,
                      sqlite3_value **arguments)
{
    (void)plan, (void)plan_text, (void)count;
    struct fold_cursor *cursor = (struct fold_cursor *)base;
    const int kind = sqlite3_value_int(arguments[0]);
    if (kind < 0 || kind >= RANKED_KIND_COUNT)
        return SQLITE_RANGE;
    const char *bytes = sqlite3_value_blob(arguments[1]);
    const struct slice value = {bytes, (size_t)sqlite3_value_bytes(arguments[1])};
    tally_reset(&cursor->tally);
    cursor->position = 0;
    cursor->tally.span_kind = kind;
    cursor->tally.last_key = ((const struct fold_table *)base->pVtab)->last_keys[kind];
    return tally_add(&cursor->tally, &(struct compile){0}, value, 1) ? SQLITE_OK : SQLITE_MISMATCH;
}

static int fold_next(sqlite3_vtab_cursor *base)
{
    ((struct fold_cursor *)base)->position++;
    return SQLITE_OK;
}

static int fold_ended(sqlite3_vtab_cursor *base)
{
    const struct fold_cursor *cursor = (const struct fold_cursor *)base;
    return cursor->position >= cursor->tally.touched.count;
}

static int fold_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column)
{
    const struct fold_cursor *cursor = (const struct fold_cursor *)base;
    const uint32_t id = cursor->tally.touched.items[cursor->position];
    const struct figures row = tally_row(&cursor->tally, id);
    const int64_t values[FOLD_VALUE + 1] = {
        [FOLD_ID] = id, [FOLD_TOTAL] = row.total_us, [FOLD_SELF] = row.self_us, [FOLD_COUNT] = row.count};
    sqlite3_result_int64(context, values[column]);
    return SQLITE_OK;
}

static int fold_row_id(sqlite3_vtab_cursor *base, sqlite3_int64 *id)
{
    *id = (sqlite3_int64)((const struct fold_cursor *)base)->position;
    return SQLITE_OK;
}

void store_register_fold(struct store *store)
{
    static const sqlite3_module module = {.xConnect = fold_connect,
                                          .xDisconnect = fold_disconnect,
                                          .xBestIndex = fold_plan,
                                          .xOpen = fold_open,
                                          .xClose = fold_close,
                                          .xFilter = fold_start,
                                          .xNext = fold_next,
                                          .xEof = fold_ended,
                                          .xColumn = fold_column,
                                          .xRowid = fold_row_id};
    struct fold_table *model = memory_zeroed(1, sizeof *model);
    for (uint32_t kind = 0; kind < RANKED_KIND_COUNT; kind++)
        model->last_keys[kind] = store_last_name(store, kind);
    sql_check(store, sqlite3_create_module_v2(store->db, "_fold", &module, model, free));
}
