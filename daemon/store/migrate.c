#include "store/migrate.h"

#include "embedded_schema_1.h"
#include "embedded_schema_2.h"
#include "embedded_views.h"
#include "store/sql.h"

#include <inttypes.h>

enum { APPLICATION_ID = 0x62746C79 /* "btly" */ };

const char *const store_migrations[] = {embedded_schema_1, embedded_schema_2, NULL};

static int64_t latest_version(const char *const *migrations)
{
    int64_t version = 0;
    while (migrations[version])
        version++;
    return version;
}

static int64_t checked_version(struct store *store, int64_t latest)
{
    struct cursor row = sql_select(store, SQL_FORMAT, NO_SPAN_KIND, NO_VALUES);
    if (!cursor_next(&row))
        return latest;
    const int64_t application = cursor_integer(&row);
    const int64_t version = cursor_integer(&row);
    const bool is_new = cursor_integer(&row) == 0 && version == 0 && store->mode == STORE_WRITER;
    cursor_close(&row);
    const char *path = sqlite3_db_filename(store->db, "main");
    if (!is_new && (application != APPLICATION_ID || version < 1)) {
        error_set(&store->failure, ERROR_DAMAGED_DATABASE, "'%s' is not a buildtally database", path);
    } else if (version > latest) {
        error_set(&store->failure, ERROR_DATABASE,
                  "'%s' is from a newer buildtally: it has format %" PRId64
                  ", and this one reads up to %" PRId64,
                  path, version, latest);
        error_hint(&store->failure, "upgrade buildtally; the database was not changed");
    }
    return store_failed(store) ? latest : version;
}

bool store_is_outdated(struct store *store, const char *const *migrations)
{
    const int64_t latest = latest_version(migrations);
    return checked_version(store, latest) < latest;
}

bool store_migrate(struct store *store, const char *const *migrations, struct error *err)
{
    struct arena arena = {0};
    const int64_t latest = latest_version(migrations);
    sql_run(store, SQL_BEGIN_WRITE, NO_SPAN_KIND, NO_VALUES);
    const int64_t version = checked_version(store, latest);

    sql_execute(store, sql_text(store, SQL_VIEWS, NO_SPAN_KIND, NO_VALUES, &arena));
    for (int64_t next = version; next < latest; next++)
        sql_execute(store, migrations[next]);
    sql_execute(store, embedded_views);
    sql_execute(store, arena_format(&arena, "PRAGMA application_id = %d; PRAGMA user_version = %" PRId64,
                                    APPLICATION_ID, latest));
    arena_release(&arena);
    return store_end(store, err);
}
