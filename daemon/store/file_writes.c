#include "store/file_writes.h"

#include "store/sql.h"

int64_t store_history_began_us(struct store *store)
{
    return sql_integer(store, SQL_HISTORY_BEGAN, NO_SPAN_KIND, NO_VALUES);
}

void store_add_file_write(struct store *store, struct file_write write)
{
    sql_run(store, SQL_ADD_FILE_WRITE, NO_SPAN_KIND,
            VALUES(as_integer(write.written_us), as_integer(write.file)));
}

struct file_writes store_file_writes(struct store *store, struct arena *arena)
{
    struct file_writes writes = {0};
    struct cursor rows = sql_select(store, SQL_FILE_WRITES, NO_SPAN_KIND, NO_VALUES);
    while (cursor_next(&rows)) {
        struct file_write write = {.written_us = cursor_integer(&rows)};
        write.file = cursor_id(&rows);
        VECTOR_PUSH(&writes, write);
    }
    arena_adopt(arena, writes.items);
    return writes;
}

void store_prune_file_writes(struct store *store)
{
    sql_run(store, SQL_PRUNE_FILE_WRITES, NO_SPAN_KIND, NO_VALUES);
}
