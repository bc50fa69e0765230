#include "buildtally/reply.h"

#include "buildtally/format.h"

#include <stdarg.h>

const char *const finding_level_names[FINDING_LEVEL_COUNT] = {"note", "warning", "error"};

struct cell cell_percent(int64_t part, int64_t whole)
{
    return cell_real(percent_of(part, whole));
}

cJSON *cell_to_json(struct cell cell, enum column_type type)
{
    switch (cell.kind) {
    case CELL_INTEGER:
        return type == COLUMN_FLAG ? cJSON_CreateBool(cell.integer != 0) : json_of_integer(cell.integer);
    case CELL_REAL:
        return cJSON_CreateNumber(cell.real);
    case CELL_TEXT:
        return json_of_text(cell.text);
    default:
        return cJSON_CreateNull();
    }
}

struct table *reply_table(struct reply *reply, const char *key, const char *title,
                          const struct column *columns, size_t column_count)
{
    struct table *table = arena_alloc(&reply->arena, 1, sizeof *table);
    *table = (struct table){.key = key, .title = title, .column_count = column_count};
    table->columns = (void *)arena_copy(&reply->arena, columns, column_count * sizeof *columns);
    VECTOR_PUSH(&reply->blocks, (struct block){.kind = BLOCK_TABLE, .table = table});
    return table;
}

void table_row(struct table *table, const struct cell *cells)
{
    for (size_t i = 0; i < table->column_count; i++)
        VECTOR_PUSH(&table->cells, cells[i]);
}

void table_footer(struct table *table, const struct cell *cells)
{
    table_row(table, cells);
    table->footer_count++;
}

size_t table_row_count(const struct table *table)
{
    return table->column_count ? table->cells.count / table->column_count - table->footer_count : 0;
}

struct table *reply_find_table(const struct reply *reply, const char *key)
{
    for (size_t i = 0; i < reply->blocks.count; i++)
        if (reply->blocks.items[i].table && text_same(reply->blocks.items[i].table->key, key))
            return reply->blocks.items[i].table;
    return NULL;
}

struct cell table_cell(const struct table *table, size_t row, const char *key)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (text_same(table->columns[i].key, key))
            return table->cells.items[row * table->column_count + i];
    return cell_null();
}

void reply_say(struct reply *reply, enum block_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vformat(&reply->arena, format, arguments);
    va_end(arguments);
    VECTOR_PUSH(&reply->blocks, (struct block){.kind = kind, .text = text});
}

void reply_fact_json(struct reply *reply, const char *key, cJSON *value)
{
    if (!reply->facts)
        reply->facts = memory_checked(cJSON_CreateObject());
    cJSON_DeleteItemFromObjectCaseSensitive(reply->facts, key);
    cJSON_AddItemToObject(reply->facts, key, memory_checked(value));
}

void reply_fact(struct reply *reply, const char *key, struct cell value)
{
    reply_fact_json(reply, key, cell_to_json(value, COLUMN_NUMBER));
}

void reply_release(struct reply *reply)
{
    for (size_t i = 0; i < reply->blocks.count; i++)
        if (reply->blocks.items[i].table)
            free(reply->blocks.items[i].table->cells.items);
    free(reply->blocks.items);
    free(reply->findings.items);
    cJSON_Delete(reply->facts);
    arena_release(&reply->arena);
    *reply = (struct reply){0};
}
