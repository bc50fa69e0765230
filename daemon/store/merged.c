#include "store/merged.h"

#include "store/sql.h"

struct identities store_build_identities(struct store *store, int64_t build, struct arena *arena)
{
    struct identities identities = {0};
    struct cursor rows = sql_select(store, SQL_BUILD_IDENTITIES, NO_SPAN_KIND, VALUES(as_integer(build)));
    while (cursor_next(&rows))
        VECTOR_PUSH(&identities, cursor_integer(&rows));
    arena_adopt(arena, identities.items);
    return identities;
}

void store_put_build_identity(struct store *store, int64_t identity, int64_t build)
{
    sql_run(store, SQL_PUT_BUILD_IDENTITY, NO_SPAN_KIND, VALUES(as_integer(build), as_integer(identity)));
}

const char *store_compile_machine(struct store *store, int64_t compile, struct arena *arena)
{
    struct cursor row = sql_select(store, SQL_COMPILE_MACHINE, NO_SPAN_KIND, VALUES(as_integer(compile)));
    const char *machine = cursor_next(&row) ? cursor_copy(&row, arena) : NULL;
    cursor_close(&row);
    return machine;
}

void store_put_compile_machine(struct store *store, int64_t compile, const char *machine)
{
    sql_run(store, SQL_PUT_COMPILE_MACHINE, NO_SPAN_KIND, VALUES(as_integer(compile), as_text(machine)));
}
