#include "buildtally/reply.h"
#include "buildtally/request.h"

void request_encode(const struct request *request, struct buffer *out)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "protocol", PROTOCOL_VERSION);
    cJSON_AddStringToObject(json, "version", BUILDTALLY_VERSION);
    cJSON_AddStringToObject(json, "command", commands[request->command].name);
    cJSON_AddStringToObject(json, "cwd", request->cwd);
    cJSON_AddBoolToObject(json, "progress", request->wants_progress);
    cJSON *arguments = cJSON_AddArrayToObject(json, "arguments");
    for (size_t i = 0; i < request->argument_count; i++)
        cJSON_AddItemToArray(arguments, cJSON_CreateString(request->arguments[i]));
    cJSON *given = cJSON_AddObjectToObject(json, "options");
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        if (request->options[id])
            cJSON_AddStringToObject(given, options[id].name, request->options[id]);
    json_append(out, json);
    buffer_add_text(out, "\n");
}

static bool decode_arguments(struct request *request, const cJSON *list, struct arena *arena,
                             struct error *err)
{
    if (list && !cJSON_IsArray(list))
        return error_set(err, ERROR_USAGE, "'arguments' is not an array");
    request->arguments = arena_alloc(arena, (size_t)cJSON_GetArraySize(list), sizeof(const char *));
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, list) {
        if (!cJSON_IsString(item))
            return error_set(err, ERROR_USAGE, "an argument is not a string");
        request->arguments[request->argument_count++] = arena_string(arena, item->valuestring);
    }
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
    return request_set_command(request, command, err) &&
           decode_arguments(request, cJSON_GetObjectItemCaseSensitive(json, "arguments"), arena, err) &&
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
