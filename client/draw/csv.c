/* The main table of a reply, as RFC 4180 has it. */
#include "draw/cell.h"
#include "draw/draw.h"
#include "draw/visible.h"

struct record {
    const struct canvas *canvas;
    size_t fields;
    struct arena arena;
};

static bool looks_like_formula(const char *text)
{
    const char first = text[strspn(text, " \n")];
    return first && strchr("=+-@\t", first);
}

static void put_text(struct record *record, const char *text)
{
    const struct canvas *canvas = record->canvas;
    text = visible_lines(&record->arena, text);
    /* Some spreadsheets split at semicolons and tabs too, which would let a formula start a cell. */
    const char *quote = !*text || strpbrk(text, ",\"\n;\t") ? "\"" : "";
    canvas_format(canvas, "%s%s%s", record->fields++ ? "," : "", quote, looks_like_formula(text) ? "'" : "");
    for (const char *mark = strchr(text, '"'); mark; mark = strchr(text, '"')) {
        canvas_put_slice(canvas, (struct slice){text, (size_t)(mark - text)});
        canvas_put(canvas, "\"\"");
        text = mark + 1;
    }
    canvas_put(canvas, text);
    canvas_put(canvas, quote);
}

static void put_value(struct record *record, const cJSON *value)
{
    if (cJSON_IsString(value)) {
        put_text(record, value->valuestring);
        return;
    }
    char *json = memory_checked(cJSON_PrintUnformatted(value));
    if (cJSON_IsArray(value) || cJSON_IsObject(value)) {
        put_text(record, visible_json(&record->arena, json));
    } else {
        canvas_put(record->canvas, record->fields++ ? "," : "");
        canvas_put(record->canvas, cJSON_IsNull(value) ? "" : json);
    }
    cJSON_free(json);
}

static void end_record(struct record *record)
{
    if (record->fields)
        canvas_put(record->canvas, "\r\n");
    record->fields = 0;
    arena_release(&record->arena);
}

static void put_row(struct record *record, const struct table *table, size_t row)
{
    for (size_t i = 0; i < table->column_count; i++) {
        if (table->columns[i].key) {
            cJSON *value = cell_to_json(table_at(table, row, i), table->columns[i].type);
            put_value(record, memory_checked(value));
            cJSON_Delete(value);
        }
    }
    end_record(record);
}

static void put_table(struct record *record, const struct table *table)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].key)
            put_text(record, table->columns[i].key);
    end_record(record);
    for (size_t row = 0; row < table_row_count(table); row++)
        put_row(record, table, row);
}

static void put_facts(struct record *record, const struct reply *reply)
{
    cJSON *facts = exact_facts(reply);
    const cJSON *fact = NULL;
    cJSON_ArrayForEach (fact, facts)
        put_text(record, fact->string);
    end_record(record);
    cJSON_ArrayForEach (fact, facts)
        put_value(record, fact);
    end_record(record);
    cJSON_Delete(facts);
}

void draw_csv(const struct canvas *canvas, const struct reply *reply)
{
    struct record record = {.canvas = canvas};
    const struct table *table = reply_find_table(reply, "rows");
    for (size_t i = 0; !table && i < reply->blocks.count; i++)
        if (reply->blocks.items[i].table && reply->blocks.items[i].table->key)
            table = reply->blocks.items[i].table;
    if (table)
        put_table(&record, table);
    else
        put_facts(&record, reply);
}
