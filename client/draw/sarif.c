/* Findings as SARIF 2.1.0, for code review. */
#include "buildtally/privacy.h"
#include "draw/draw.h"
#include "draw/visible.h"

#define SCHEMA "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

static cJSON *append_object(cJSON *array)
{
    cJSON *object = memory_checked(cJSON_CreateObject());
    cJSON_AddItemToArray(array, object);
    return object;
}

/* Even a colon is escaped, which could otherwise be read as the end of a scheme. */
static cJSON *uri_of(const char *path)
{
    static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~/";
    struct buffer uri = {0};
    for (const char *at = path; *at; at++)
        if (strchr(plain, *at))
            buffer_add(&uri, at, 1);
        else
            buffer_format(&uri, "%%%02X", (unsigned)(uint8_t)*at);
    cJSON *json = cJSON_CreateString(buffer_text(&uri));
    free(uri.items);
    return json;
}

static void add_location(cJSON *result, const struct finding *finding)
{
    cJSON *location = append_object(cJSON_AddArrayToObject(result, "locations"));
    cJSON *physical = cJSON_AddObjectToObject(location, "physicalLocation");
    cJSON *artifact = cJSON_AddObjectToObject(physical, "artifactLocation");
    cJSON_AddItemToObject(artifact, "uri", uri_of(finding->file));
    cJSON_AddStringToObject(artifact, "uriBaseId", "%SRCROOT%");
    cJSON_AddItemToObject(cJSON_AddObjectToObject(physical, "region"), "startLine",
                          json_of_integer(max_i64(finding->line, 1)));
}

static void add_result(cJSON *results, const struct finding *finding, const char *text)
{
    cJSON *result = append_object(results);
    cJSON_AddItemToObject(result, "ruleId", json_of_text(finding->rule));
    cJSON_AddStringToObject(result, "level", finding_level_names[finding->level]);
    cJSON_AddItemToObject(cJSON_AddObjectToObject(result, "message"), "text", json_of_text(text));
    if (finding->file)
        add_location(result, finding);
}

static void add_tool(cJSON *run, const struct reply *reply)
{
    cJSON *driver = cJSON_AddObjectToObject(cJSON_AddObjectToObject(run, "tool"), "driver");
    cJSON_AddStringToObject(driver, "name", "buildtally");
    cJSON_AddStringToObject(driver, "version", BUILDTALLY_VERSION);
    cJSON *rules = cJSON_AddArrayToObject(driver, "rules");
    struct strings seen = {0};
    for (size_t i = 0; i < reply->findings.count; i++) {
        const char *rule = reply->findings.items[i].rule;
        if (strings_contain(&seen, rule))
            continue;
        VECTOR_PUSH(&seen, rule);
        cJSON_AddItemToObject(append_object(rules), "id", json_of_text(rule));
    }
    free((void *)seen.items);
}

void draw_sarif(const struct canvas *canvas, const struct reply *reply)
{
    struct arena arena = {0};
    const struct user_home home = privacy_find_home(environment_of_process(&arena), &arena);
    cJSON *log = memory_checked(cJSON_CreateObject());
    cJSON_AddStringToObject(log, "$schema", SCHEMA);
    cJSON_AddStringToObject(log, "version", "2.1.0");
    cJSON *run = append_object(cJSON_AddArrayToObject(log, "runs"));
    add_tool(run, reply);
    cJSON_AddBoolToObject(append_object(cJSON_AddArrayToObject(run, "invocations")), "executionSuccessful",
                          reply->exit_status != EXIT_INCOMPLETE);
    cJSON *results = cJSON_AddArrayToObject(run, "results");
    for (size_t i = 0; i < reply->findings.count; i++)
        add_result(results, &reply->findings.items[i],
                   privacy_hide_home(reply->findings.items[i].message, home, &arena));
    struct buffer json = {0};
    json_append(&json, log);
    canvas_format(canvas, "%s\n", visible_json(&arena, buffer_text(&json)));
    free(json.items);
    arena_release(&arena);
}
