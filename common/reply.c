#include "buildtally/reply.h"

#include "buildtally/format.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

struct cell cell_percent(int64_t part, int64_t whole)
{
    const double hundredths = percent_of(part, whole) * 100;
    if (hundredths > 1e15 || hundredths < -1e15)
        return cell_real(hundredths / 100);
    return cell_real((double)(int64_t)(hundredths + (hundredths < 0 ? -0.5 : 0.5)) / 100);
}

/* File names may hold any bytes, but JSON must be UTF-8. */
static cJSON *valid_string(const char *text)
{
    struct buffer mended = {0};
    const char *pending = text;
    for (const char *at = text; *at;) {
        uint32_t code_point = 0;
        const size_t length = (uint8_t)*at < 0x80 ? 1 : text_decode_utf8(at, &code_point);
        at += length;
        if (!length) {
            buffer_add(&mended, pending, (size_t)(at - pending));
            buffer_add_utf8(&mended, 0xFFFD);
            pending = ++at;
        }
    }
    if (pending == text)
        return cJSON_CreateString(text);
    buffer_add_text(&mended, pending);
    cJSON *json = cJSON_CreateString(buffer_text(&mended));
    free(mended.items);
    return json;
}

cJSON *cell_to_json(struct cell cell, enum column_type type)
{
    char digits[sizeof "-9223372036854775808"];
    switch (cell.kind) {
    case CELL_INTEGER:
        if (type == COLUMN_FLAG)
            return cJSON_CreateBool(cell.integer != 0);
        /* cJSON would print large integers with an exponent, and lose digits. */
        (void)snprintf(digits, sizeof digits, "%" PRId64, cell.integer);
        return cJSON_CreateRaw(digits);
    case CELL_REAL:
        return cJSON_CreateNumber(cell.real);
    case CELL_TEXT:
        return valid_string(cell.text);
    default:
        return cJSON_CreateNull();
    }
}

struct table *reply_table(struct reply *reply, const char *key, const char *title,
                          const struct column *columns, size_t column_count)
{
    struct table *table = arena_alloc(&reply->arena, 1, sizeof *table);
    *table = (struct table){.key = key, .title = title, .columns = columns, .column_count = column_count};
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
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    arena_adopt(&reply->arena, memory_checked(length < 0 ? NULL : text));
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
    cJSON_Delete(reply->facts);
    arena_release(&reply->arena);
    *reply = (struct reply){0};
}

void json_append(struct buffer *out, cJSON *value)
{
    char *text = memory_checked(cJSON_PrintUnformatted(memory_checked(value)));
    buffer_add_text(out, text);
    cJSON_free(text);
    cJSON_Delete(value);
}

const char *json_text_of(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));
}
