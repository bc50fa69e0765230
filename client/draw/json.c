/* One object, with a line for each fact and each row. */
#include "draw/cell.h"
#include "draw/draw.h"
#include "draw/visible.h"

struct writer {
    const struct canvas *canvas;
    const struct reply *reply;
    size_t members, items; /* Written so far: of the object, and of its open array. */
};

static void make_exact(cJSON *number)
{
    const double value = number->valuedouble;
    if (value <= -9e18 || value >= 9e18 || value != (double)(int64_t)value)
        return;
    cJSON *digits = memory_checked(json_of_integer((int64_t)value));
    number->type = digits->type;
    number->valuestring = digits->valuestring;
    digits->valuestring = NULL;
    cJSON_Delete(digits);
}

cJSON *exact_facts(const struct reply *reply)
{
    cJSON *facts = memory_checked(reply->facts ? cJSON_Duplicate(reply->facts, true) : cJSON_CreateObject());
    VECTOR(cJSON *) pending = {0};
    VECTOR_PUSH(&pending, facts);
    while (pending.count) {
        cJSON *parent = pending.items[--pending.count];
        if (cJSON_IsNumber(parent))
            make_exact(parent);
        for (cJSON *child = parent->child; child; child = child->next)
            VECTOR_PUSH(&pending, child);
    }
    free(pending.items);
    return facts;
}

/* Deletes `value`. */
static void put_value(const struct writer *writer, cJSON *value)
{
    struct arena arena = {0};
    struct buffer json = {0};
    json_append(&json, value);
    canvas_put(writer->canvas, visible_json(&arena, buffer_text(&json)));
    free(json.items);
    arena_release(&arena);
}

static void put_key(struct writer *writer, const char *key)
{
    canvas_put(writer->canvas, writer->members++ ? ",\n  " : "\n  ");
    put_value(writer, json_of_text(key));
    canvas_put(writer->canvas, ": ");
}

/* The first item opens the array. */
static void put_item(struct writer *writer, const char *key, cJSON *item)
{
    if (!writer->items)
        put_key(writer, key);
    canvas_put(writer->canvas, writer->items++ ? ",\n    " : "[\n    ");
    put_value(writer, item);
}

static void end_array(struct writer *writer)
{
    if (writer->items)
        canvas_put(writer->canvas, "\n  ]");
    writer->items = 0;
}

static cJSON *row_to_json(const struct table *table, size_t row)
{
    cJSON *object = cJSON_CreateObject();
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].key)
            cJSON_AddItemToObjectCS(object, table->columns[i].key,
                                    cell_to_json(table_at(table, row, i), table->columns[i].type));
    return object;
}

/* Tables that share a key share an array, because an object cannot hold a key twice. */
static void put_rows(struct writer *writer, const char *key, const char *array, bool footers)
{
    for (size_t i = 0; i < writer->reply->blocks.count; i++) {
        const struct table *table = writer->reply->blocks.items[i].table;
        if (!table || !text_same(table->key, key))
            continue;
        const size_t rows = table_row_count(table);
        for (size_t row = footers ? rows : 0; row < rows + (footers ? table->footer_count : 0); row++)
            put_item(writer, array, row_to_json(table, row));
    }
}

static void put_table(struct writer *writer, const char *key)
{
    put_rows(writer, key, key, false);
    if (!writer->items) {
        put_key(writer, key);
        canvas_put(writer->canvas, "[]");
    }
    end_array(writer);
    struct arena arena = {0};
    put_rows(writer, key, text_same(key, "rows") ? "footers" : arena_format(&arena, "%s_footers", key), true);
    end_array(writer);
    arena_release(&arena);
}

static void put_facts(struct writer *writer)
{
    cJSON *facts = exact_facts(writer->reply);
    const cJSON *fact = NULL;
    cJSON_ArrayForEach (fact, facts) {
        if (!reply_find_table(writer->reply, fact->string)) {
            put_key(writer, fact->string);
            put_value(writer, cJSON_Duplicate(fact, true));
        }
    }
    cJSON_Delete(facts);
}

void draw_json(const struct canvas *canvas, const struct reply *reply)
{
    struct writer writer = {.canvas = canvas, .reply = reply};
    canvas_put(canvas, "{");
    put_facts(&writer);
    for (size_t i = 0; i < reply->blocks.count; i++) {
        const struct table *table = reply->blocks.items[i].table;
        if (table && table->key && reply_find_table(reply, table->key) == table)
            put_table(&writer, table->key);
    }
    for (size_t i = 0; i < reply->blocks.count; i++)
        if (reply->blocks.items[i].kind == BLOCK_NOTE)
            put_item(&writer, "notes", json_of_text(reply->blocks.items[i].text));
    end_array(&writer);
    canvas_put(canvas, writer.members ? "\n}\n" : "}\n");
}
