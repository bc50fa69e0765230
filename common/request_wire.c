#include "buildtally/reply.h"
#include "buildtally/request.h"

static void encode_asker(const struct request *request, cJSON *json)
{
    cJSON *variables = cJSON_AddArrayToObject(json, "environment");
    for (const char *const *variable = request->environment.variables; variable && *variable; variable++)
        cJSON_AddItemToArray(variables, cJSON_CreateString(*variable));
    cJSON *periods = cJSON_AddArrayToObject(json, "time_zone");
    for (size_t i = 0; i < request->time_zone.count; i++) {
        cJSON *period = cJSON_CreateObject();
        cJSON_AddItemToObject(period, "since_s", json_of_integer(request->time_zone.periods[i].since_s));
        cJSON_AddItemToObject(period, "offset_s", json_of_integer(request->time_zone.periods[i].offset_s));
        cJSON_AddItemToArray(periods, period);
    }
}

void request_encode(const struct request *request, struct buffer *out)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "protocol", PROTOCOL_VERSION);
    cJSON_AddStringToObject(json, "version", BUILDTALLY_VERSION);
    cJSON_AddStringToObject(json, "command", commands[request->command].name);
    cJSON_AddStringToObject(json, "cwd", request->cwd);
    cJSON_AddBoolToObject(json, "progress", request->wants_progress);
    cJSON_AddBoolToObject(json, "stream", request->wants_stream);
    cJSON *arguments = cJSON_AddArrayToObject(json, "arguments");
    for (size_t i = 0; i < request->argument_count; i++)
        cJSON_AddItemToArray(arguments, cJSON_CreateString(request->arguments[i]));
    cJSON *given = cJSON_AddObjectToObject(json, "options");
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        if (request->options[id])
            cJSON_AddStringToObject(given, options[id].name, request->options[id]);
    encode_asker(request, json);
    json_append(out, json);
    buffer_add_text(out, "\n");
}

/* The result ends with NULL; it is NULL itself on failure. */
static const char **decode_strings(const cJSON *json, const char *key, struct arena *arena, struct error *err)
{
    const cJSON *list = cJSON_GetObjectItemCaseSensitive(json, key);
    const char **texts = arena_alloc(arena, (size_t)cJSON_GetArraySize(list) + 1, sizeof(const char *));
    bool ok = !list || cJSON_IsArray(list);
    size_t count = 0;
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, list) {
        ok = ok && cJSON_IsString(item);
        texts[count++] = arena_string(arena, cJSON_GetStringValue(item));
    }
    if (!ok)
        error_set(err, ERROR_USAGE, "'%s' is not an array of strings", key);
    return ok ? texts : NULL;
}

static bool decode_arguments(struct request *request, const cJSON *json, struct arena *arena,
                             struct error *err)
{
    request->arguments = decode_strings(json, "arguments", arena, err);
    while (request->arguments && request->arguments[request->argument_count])
        request->argument_count++;
    return request->arguments != NULL;
}

static bool decode_environment(struct request *request, const cJSON *json, struct arena *arena,
                               struct error *err)
{
    const char *const *variables = decode_strings(json, "environment", arena, err);
    if (variables)
        request->environment =
            *variables ? environment_copy(variables, arena) : environment_of_process(arena);
    return variables != NULL;
}

static bool decode_time_zone(struct request *request, const cJSON *list, struct arena *arena,
                             struct error *err)
{
    enum { LARGEST_OFFSET_S = 86400 };
    struct zone_period *periods = arena_alloc(arena, (size_t)cJSON_GetArraySize(list), sizeof *periods);
    size_t count = 0;
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, list) {
        const int64_t offset_s = json_integer_of(item, "offset_s");
        if (offset_s < -LARGEST_OFFSET_S || offset_s > LARGEST_OFFSET_S)
            return error_set(err, ERROR_USAGE, "'time_zone' has an offset of more than a day");
        periods[count++] = (struct zone_period){json_integer_of(item, "since_s"), offset_s};
    }
    request->time_zone = count ? (struct time_zone){periods, count} : time_zone_of_process(arena);
    return true;
}

static bool decode_options(struct request *request, const cJSON *given, struct arena *arena,
                           struct error *err)
{
    if (given && !cJSON_IsObject(given))
        return error_set(err, ERROR_USAGE, "'options' is not an object");
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, given) {
        enum option_id id = 0;
        if (!request_find_option(request, item->string, &id, err))
            return false;
        if (cJSON_IsString(item))
            request->options[id] = arena_string(arena, item->valuestring);
        else if (cJSON_IsNumber(item))
            request->options[id] = arena_format(arena, "%.15g", item->valuedouble);
        else if (cJSON_IsBool(item))
            request->options[id] = cJSON_IsTrue(item) ? "" : NULL;
        else
            return error_set(err, ERROR_USAGE, "option '%s' is not a string, number or boolean",
                             item->string);
    }
    return true;
}

static bool decode(struct request *request, const cJSON *json, struct arena *arena, struct error *err)
{
    if (!cJSON_IsObject(json))
        return error_set(err, ERROR_USAGE, "the request is not a JSON object on one line");
    const char *command = json_text_of(json, "command");
    const cJSON *protocol = cJSON_GetObjectItemCaseSensitive(json, "protocol");
    request->version = arena_string(arena, json_text_of(json, "version"));
    /* Any release can stop any other: that is how a newer client replaces the daemon. */
    if (!text_same(command, "stop")) {
        if (request->version && strverscmp(request->version, BUILDTALLY_VERSION) > 0)
            return error_set(err, ERROR_OUTDATED, "the daemon is version %s", BUILDTALLY_VERSION);
        if (protocol && protocol->valueint != PROTOCOL_VERSION)
            return error_set(err, ERROR_USAGE, "this daemon speaks protocol %d", PROTOCOL_VERSION);
    }
    if (!command)
        return error_set(err, ERROR_USAGE, "the request has no 'command'");
    request->cwd = json_text_of(json, "cwd") ? arena_string(arena, json_text_of(json, "cwd")) : "/";
    if (request->cwd[0] != '/')
        return error_set(err, ERROR_USAGE, "'cwd' is not an absolute path");
    request->wants_progress = cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(json, "progress"));
    request->wants_stream = cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(json, "stream"));
    return request_set_command(request, command, err) && decode_arguments(request, json, arena, err) &&
           decode_environment(request, json, arena, err) &&
           decode_time_zone(request, cJSON_GetObjectItemCaseSensitive(json, "time_zone"), arena, err) &&
           decode_options(request, cJSON_GetObjectItemCaseSensitive(json, "options"), arena, err) &&
           request_check(request, err);
}

bool request_decode(struct request *request, const char *line, struct arena *arena, struct error *err)
{
    *request = (struct request){0};
    cJSON *json = cJSON_ParseWithOpts(line, NULL, true);
    const bool ok = decode(request, json, arena, err);
    cJSON_Delete(json);
    return ok;
}
