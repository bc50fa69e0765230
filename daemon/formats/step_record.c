#include "formats/step_record.h"

#include <cJSON.h>

/* Below these, a double is exact, and sums of millions of figures fit 64 bits. */
#define LATEST_TIME_US (INT64_C(1) << 53)
#define LARGEST_FIGURE (INT64_C(1) << 42)

enum { LARGEST_STATUS = 255 };
enum text_kind { ANY_TEXT, ABSOLUTE_PATH };

struct reader {
    const cJSON *object;
    struct arena *arena;
    struct error *err;
};

static const cJSON *member(const struct reader *reader, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(reader->object, key);
}

static bool reject(const struct reader *reader, const char *key, const char *expected)
{
    return error_set(reader->err, ERROR_BAD_INPUT, "'%s' is not %s", key, expected);
}

static bool is_text(const cJSON *value, enum text_kind kind)
{
    return cJSON_IsString(value) && (kind == ANY_TEXT || value->valuestring[0] == '/');
}

static bool read_text(const struct reader *reader, const char *key, enum text_kind kind, const char **text)
{
    if (!is_text(member(reader, key), kind))
        return reject(reader, key, kind == ANY_TEXT ? "a string" : "an absolute path");
    *text = arena_string(reader->arena, member(reader, key)->valuestring);
    return true;
}

static bool read_optional(const struct reader *reader, const char *key, enum text_kind kind,
                          const char **text)
{
    return cJSON_IsNull(member(reader, key)) || read_text(reader, key, kind, text);
}

static bool read_list(const struct reader *reader, const char *key, enum text_kind kind, struct strings *list)
{
    const char *expected = kind == ANY_TEXT ? "a list of strings" : "a list of absolute paths";
    const cJSON *array = member(reader, key);
    if (!cJSON_IsArray(array))
        return reject(reader, key, expected);
    list->capacity = (size_t)cJSON_GetArraySize(array) + 1;
    list->items = arena_alloc(reader->arena, list->capacity, sizeof *list->items);
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, array) {
        if (!is_text(item, kind))
            return reject(reader, key, expected);
        list->items[list->count++] = arena_string(reader->arena, item->valuestring);
    }
    return true;
}

static bool read_number(const struct reader *reader, const char *key, int64_t largest, int64_t *number)
{
    const cJSON *value = member(reader, key);
    if (!cJSON_IsNumber(value) || !(value->valuedouble >= 0 && value->valuedouble <= (double)largest))
        return reject(reader, key, "a number in its range");
    *number = (int64_t)value->valuedouble;
    return true;
}

static bool read_figures(const struct reader *reader, struct step_record *record)
{
    int64_t status = 0;
    const bool ok = read_number(reader, "began_us", LATEST_TIME_US, &record->began_us) &&
                    read_number(reader, "ended_us", LATEST_TIME_US, &record->ended_us) &&
                    read_number(reader, "cpu_us", LARGEST_FIGURE, &record->cpu_us) &&
                    read_number(reader, "peak_bytes", LARGEST_FIGURE, &record->peak_bytes) &&
                    read_number(reader, "status", LARGEST_STATUS, &status);
    record->status = (int)status;
    return ok &&
           (record->began_us <= record->ended_us || reject(reader, "ended_us", "at or after 'began_us'"));
}

static bool read_record(const struct reader *reader, struct step_record *record)
{
    record->is_cached = cJSON_IsTrue(member(reader, "cached"));
    return read_text(reader, "directory", ABSOLUTE_PATH, &record->directory) &&
           read_list(reader, "arguments", ANY_TEXT, &record->arguments) &&
           (record->arguments.count || reject(reader, "arguments", "a command")) &&
           read_figures(reader, record) &&
           (cJSON_IsBool(member(reader, "cached")) || reject(reader, "cached", "true or false")) &&
           read_optional(reader, "launcher", ANY_TEXT, &record->launcher) &&
           read_list(reader, "traces", ABSOLUTE_PATH, &record->traces) &&
           read_optional(reader, "depfile", ABSOLUTE_PATH, &record->depfile) &&
           read_optional(reader, "note", ANY_TEXT, &record->note);
}

bool step_record_parse(struct step_record *record, struct slice bytes, struct arena *arena, struct error *err)
{
    *record = (struct step_record){0};
    cJSON *json = cJSON_ParseWithLength(bytes.bytes, bytes.length);
    const bool ok = cJSON_IsObject(json) ? read_record(&(struct reader){json, arena, err}, record)
                                         : error_set(err, ERROR_BAD_INPUT, "it is not a JSON object");
    cJSON_Delete(json);
    return ok;
}
