#include "commands/handlers.h"
#include "store/local_time.h"
#include "store/user_sql.h"

static struct cell cell_of(const struct query *query, const struct sql_field *field)
{
    switch (field->kind) {
    case FIELD_INTEGER:
        return cell_integer(field->integer);
    case FIELD_REAL:
        return cell_real(field->real);
    case FIELD_TEXT:
        return cell_text(query->is_shared ? privacy_hide_values(field->text, query->arena) : field->text);
    default:
        return cell_null();
    }
}

/* JSON would lose one of two columns with the same name. */
static const char *unique_key(struct query *query, const struct strings *names, size_t position)
{
    size_t earlier = 0;
    for (size_t i = 0; i < position; i++)
        earlier += text_same(names->items[i], names->items[position]);
    return earlier ? arena_format(query->arena, "%s:%zu", names->items[position], earlier)
                   : names->items[position];
}

bool query_sql(struct query *query)
{
    struct sql_result result;
    const char *text = request_argument(query->request, 0);
    /* SQLite's own functions are several times as fast, and serve a query that names no zone. */
    if (strcasestr(text, "localtime") || strcasestr(text, "utc"))
        store_use_time_zone(query->database->store, query->request->time_zone);
    if (!store_run_user_sql(query->database->store, text, &result, query->arena, query->err))
        return false;
    const size_t count = result.columns.count;
    struct column *columns = arena_alloc(query->arena, count, sizeof *columns);
    for (size_t i = 0; i < count; i++)
        columns[i] =
            (struct column){unique_key(query, &result.columns, i), result.columns.items[i], COLUMN_NUMBER};
    struct table *table = reply_table(query->reply, "rows", NULL, columns, count);
    for (size_t i = 0; count && i < result.fields.count; i++) {
        VECTOR_PUSH(&table->cells, cell_of(query, &result.fields.items[i]));
        if (result.fields.items[i].kind == FIELD_TEXT)
            table->columns[i % count].type = COLUMN_TEXT;
    }
    if (!result.fields.count)
        reply_say(query->reply, BLOCK_NOTE, "the query gave no rows");
    return true;
}
