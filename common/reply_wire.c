#include "buildtally/reply.h"
#include "buildtally/request.h"

#include <inttypes.h>

/* JSON parsers hold numbers in doubles, so larger integers are sent as {"integer": "DIGITS"}. */
#define LARGEST_EXACT_INTEGER (INT64_C(1) << 53)

static const char *const column_type_names[COLUMN_TYPE_COUNT] = {
    [COLUMN_TEXT] = "text",
    [COLUMN_NAME] = "name",
    [COLUMN_PATH] = "path",
    [COLUMN_NUMBER] = "number",
    [COLUMN_COUNT] = "count",
    [COLUMN_TIME] = "time",
    [COLUMN_TIME_CHANGE] = "time_change",
    [COLUMN_PERCENT] = "percent",
    [COLUMN_PERCENT_CHANGE] = "percent_change",
    [COLUMN_SHARE] = "share",
    [COLUMN_BYTES] = "bytes",
    [COLUMN_DATE] = "date",
    [COLUMN_FLAG] = "flag",
};

static const char *const block_kind_names[BLOCK_KIND_COUNT] = {
    [BLOCK_TABLE] = "table", [BLOCK_TITLE] = "title", [BLOCK_TEXT] = "text",
    [BLOCK_CODE] = "code",   [BLOCK_NOTE] = "note",   [BLOCK_HINT] = "hint",
};

/* Appends `lead`, which is JSON already, and then `text` as a string or null. */
static void encode_text(struct buffer *out, const char *lead, const char *text)
{
    buffer_add_text(out, lead);
    json_append_text(out, text);
}

static bool is_exact(int64_t integer)
{
    return integer < LARGEST_EXACT_INTEGER && integer > -LARGEST_EXACT_INTEGER;
}

static cJSON *encode_cell(struct cell cell, enum column_type type)
{
    if (cell.kind != CELL_INTEGER || is_exact(cell.integer))
        return cell_to_json(cell, type);
    cJSON *digits = memory_checked(cell_to_json(cell, COLUMN_NUMBER));
    cJSON *wrapper = cJSON_CreateObject();
    cJSON_AddStringToObject(wrapper, "integer", digits->valuestring);
    cJSON_Delete(digits);
    return wrapper;
}

/* The commonest cells are written without a node of cJSON's, which would take most of the time. */
static void append_cell(struct buffer *out, struct cell cell, enum column_type type)
{
    const bool is_plain_integer = cell.kind == CELL_INTEGER && type != COLUMN_FLAG && is_exact(cell.integer);
    if (is_plain_integer)
        json_append_integer(out, cell.integer);
    else if (cell.kind == CELL_TEXT)
        json_append_text(out, cell.text);
    else if (cell.kind == CELL_NULL)
        buffer_add_text(out, "null");
    else
        json_append(out, encode_cell(cell, type));
}

static void encode_rows(struct buffer *out, const char *key, const struct table *table, size_t first,
                        size_t count)
{
    buffer_format(out, ",\"%s\":[", key);
    for (size_t row = first; row < first + count; row++) {
        buffer_add_text(out, row > first ? ",[" : "[");
        for (size_t i = 0; i < table->column_count; i++) {
            buffer_add_text(out, i ? "," : "");
            append_cell(out, table->cells.items[row * table->column_count + i], table->columns[i].type);
        }
        buffer_add_text(out, "]");
    }
    buffer_add_text(out, "]");
}

static void encode_table(struct buffer *out, const struct table *table)
{
    encode_text(out, ",\"key\":", table->key);
    encode_text(out, ",\"title\":", table->title);
    buffer_add_text(out, ",\"columns\":[");
    for (size_t i = 0; i < table->column_count; i++) {
        encode_text(out, i ? ",{\"key\":" : "{\"key\":", table->columns[i].key);
        encode_text(out, ",\"label\":", table->columns[i].label);
        buffer_format(out, ",\"type\":\"%s\"}", column_type_names[table->columns[i].type]);
    }
    buffer_add_text(out, "]");
    encode_rows(out, "rows", table, 0, table_row_count(table));
    encode_rows(out, "footers", table, table_row_count(table), table->footer_count);
}

static void encode_findings(struct buffer *out, const struct reply *reply)
{
    buffer_add_text(out, ",\"findings\":[");
    for (size_t i = 0; i < reply->findings.count; i++) {
        const struct finding *finding = &reply->findings.items[i];
        encode_text(out, i ? ",{\"rule\":" : "{\"rule\":", finding->rule);
        encode_text(out, ",\"level\":", finding_level_names[finding->level]);
        encode_text(out, ",\"file\":", finding->file);
        encode_text(out, ",\"message\":", finding->message);
        buffer_format(out, ",\"line\":%" PRId64 "}", finding->line);
    }
    buffer_add_text(out, "]");
}

void reply_encode(const struct reply *reply, struct buffer *out)
{
    buffer_format(out, "{\"protocol\":%d,\"exit_status\":%d,\"facts\":", PROTOCOL_VERSION,
                  reply->exit_status);
    json_append(out, reply->facts ? cJSON_CreateObjectReference(reply->facts->child) : cJSON_CreateObject());
    if (reply->file) {
        buffer_add_text(out, ",\"file\":");
        json_append(out, cJSON_CreateString(reply->file));
    }
    if (reply->findings.count)
        encode_findings(out, reply);
    buffer_add_text(out, ",\"blocks\":[");
    for (size_t i = 0; i < reply->blocks.count; i++) {
        const struct block *block = &reply->blocks.items[i];
        buffer_format(out, "%s{\"kind\":\"%s\"", i ? "," : "", block_kind_names[block->kind]);
        if (block->table)
            encode_table(out, block->table);
        else
            encode_text(out, ",\"text\":", block->text);
        buffer_add_text(out, "}");
    }
    buffer_add_text(out, "]}\n");
}

void reply_encode_error(const struct error *err, struct buffer *out)
{
    buffer_format(out, "{\"protocol\":%d,\"error\":{\"code\":\"%s\"", PROTOCOL_VERSION,
                  error_code_names[err->code]);
    encode_text(out, ",\"message\":", err->message);
    encode_text(out, ",\"hint\":", err->hint[0] ? err->hint : NULL);
    buffer_add_text(out, "}}\n");
}

void reply_encode_progress(struct progress progress, struct buffer *out)
{
    buffer_format(out, "{\"protocol\":%d,\"progress\":{\"done\":%" PRId64 ",\"total\":%" PRId64 "}}\n",
                  PROTOCOL_VERSION, progress.done, progress.total);
}

#define DATA_START "{\"data\":"

void reply_encode_data(size_t length, struct buffer *out)
{
    buffer_format(out, DATA_START "%zu}\n", length);
}

bool reply_decode_data(const char *line, size_t *length)
{
    const bool is_data = text_starts(line, DATA_START);
    *length = is_data ? strtoul(line + strlen(DATA_START), NULL, 10) : 0;
    return is_data;
}

/* The position of `name`, or `otherwise` for one that a later release added. */
static uint32_t find_name(const char *const *names, uint32_t count, const char *name, uint32_t otherwise)
{
    for (uint32_t i = 0; i < count; i++)
        if (text_same(names[i], name))
            return i;
    return otherwise;
}

static struct cell decode_cell(const cJSON *json, struct arena *arena)
{
    if (cJSON_IsString(json))
        return cell_text(arena_string(arena, json->valuestring));
    if (cJSON_IsBool(json))
        return cell_integer(cJSON_IsTrue(json));
    if (json_text_of(json, "integer"))
        return cell_integer(strtoll(json_text_of(json, "integer"), NULL, 10));
    if (!cJSON_IsNumber(json))
        return cell_null();
    const double value = json->valuedouble;
    const bool fits = value < (double)LARGEST_EXACT_INTEGER && value > -(double)LARGEST_EXACT_INTEGER;
    return fits && value == (double)(int64_t)value ? cell_integer((int64_t)value) : cell_real(value);
}

static size_t decode_rows(struct table *table, const cJSON *rows, struct arena *arena)
{
    size_t count = 0;
    const cJSON *row = NULL;
    cJSON_ArrayForEach (row, rows) {
        const cJSON *cell = row->child;
        for (size_t i = 0; i < table->column_count; i++, cell = cell ? cell->next : NULL)
            VECTOR_PUSH(&table->cells, cell ? decode_cell(cell, arena) : cell_null());
        count++;
    }
    return count;
}

static void decode_table(struct reply *reply, const cJSON *json)
{
    struct arena *arena = &reply->arena;
    const cJSON *list = cJSON_GetObjectItemCaseSensitive(json, "columns");
    struct column *columns = arena_alloc(arena, (size_t)cJSON_GetArraySize(list), sizeof *columns);
    size_t count = 0;
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, list)
        columns[count++] = (struct column){
            arena_string(arena, json_text_of(item, "key")), arena_string(arena, json_text_of(item, "label")),
            find_name(column_type_names, COLUMN_TYPE_COUNT, json_text_of(item, "type"), COLUMN_TEXT)};
    struct table *table = reply_table(reply, arena_string(arena, json_text_of(json, "key")),
                                      arena_string(arena, json_text_of(json, "title")), columns, count);
    decode_rows(table, cJSON_GetObjectItemCaseSensitive(json, "rows"), arena);
    table->footer_count = decode_rows(table, cJSON_GetObjectItemCaseSensitive(json, "footers"), arena);
}

static void decode_findings(struct reply *reply, const cJSON *list)
{
    struct arena *arena = &reply->arena;
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, list) {
        const struct finding finding = {
            arena_string(arena, json_text_of(item, "rule")),
            find_name(finding_level_names, FINDING_LEVEL_COUNT, json_text_of(item, "level"), FINDING_WARNING),
            arena_string(arena, json_text_of(item, "file")), json_integer_of(item, "line"),
            arena_string(arena, json_text_of(item, "message"))};
        if (finding.rule && finding.message)
            VECTOR_PUSH(&reply->findings, finding);
    }
}

static void decode_reply(struct reply *reply, cJSON *json)
{
    decode_findings(reply, cJSON_GetObjectItemCaseSensitive(json, "findings"));
    reply->exit_status = (int)json_integer_of(json, "exit_status");
    reply->file = arena_string(&reply->arena, json_text_of(json, "file"));
    reply->facts = cJSON_DetachItemFromObjectCaseSensitive(json, "facts");
    const cJSON *blocks = cJSON_GetObjectItemCaseSensitive(json, "blocks");
    const cJSON *block = NULL;
    cJSON_ArrayForEach (block, blocks) {
        const enum block_kind kind =
            find_name(block_kind_names, BLOCK_KIND_COUNT, json_text_of(block, "kind"), BLOCK_TEXT);
        if (kind == BLOCK_TABLE)
            decode_table(reply, block);
        else if (json_text_of(block, "text"))
            reply_say(reply, kind, "%s", json_text_of(block, "text"));
    }
}

static bool decode_error(const cJSON *json, struct error *err)
{
    const char *message = json_text_of(json, "message");
    const char *hint = json_text_of(json, "hint");
    error_set(err, find_name(error_code_names, ERROR_CODE_COUNT, json_text_of(json, "code"), ERROR_SYSTEM),
              "%s", message ? message : "the daemon failed");
    return error_hint(err, "%s", hint ? hint : "");
}

bool reply_decode(const char *line, enum message_kind *kind, struct reply *reply, struct progress *progress,
                  struct error *err)
{
    cJSON *json = cJSON_Parse(line);
    const cJSON *failure = cJSON_GetObjectItemCaseSensitive(json, "error");
    const cJSON *advance = cJSON_GetObjectItemCaseSensitive(json, "progress");
    bool ok = true;
    *kind = advance ? MESSAGE_PROGRESS : MESSAGE_REPLY;
    if (!cJSON_IsObject(json))
        ok = error_set(err, ERROR_SYSTEM, "the daemon's answer is not JSON");
    else if (failure)
        ok = decode_error(failure, err);
    else if (advance)
        *progress = (struct progress){json_integer_of(advance, "done"), json_integer_of(advance, "total")};
    else
        decode_reply(reply, json);
    cJSON_Delete(json);
    return ok;
}
