#include "formats/command/compile_db.h"

#include "buildtally/file.h"
#include "buildtally/json.h"
#include "formats/command/command_line.h"
#include "formats/command/compiler_call.h"
#include "formats/command/response_file.h"
#include "formats/resolver.h"

#include <cJSON.h>
#include <ctype.h>

struct parser {
    const char *start, *at, *end;
    compile_db_visitor visit;
    void *context;
};

static bool fail(const struct parser *parser, const char *problem, struct error *err)
{
    size_t line = 1;
    for (const char *at = parser->start; at < parser->at; at++)
        line += *at == '\n';
    return error_set(err, ERROR_BAD_INPUT, "line %zu: %s", line, problem);
}

static void skip_space(struct parser *parser)
{
    while (parser->at < parser->end && isspace((unsigned char)*parser->at))
        parser->at++;
}

static bool take(struct parser *parser, char mark)
{
    skip_space(parser);
    const bool is_next = parser->at < parser->end && *parser->at == mark;
    parser->at += is_next;
    return is_next;
}

static bool read_arguments(const cJSON *arguments, struct arena *arena, struct strings *words)
{
    const cJSON *argument = NULL;
    words->items = arena_alloc(arena, (size_t)cJSON_GetArraySize(arguments), sizeof *words->items);
    cJSON_ArrayForEach (argument, arguments) {
        if (!cJSON_IsString(argument))
            return false;
        words->items[words->count++] = argument->valuestring;
    }
    return true;
}

static void take_call(struct compile_command *command, struct invocation call, struct arena *arena)
{
    /* The entry's own paths start from the directory that the step starts in. */
    if (!text_same(call.directory, command->directory)) {
        command->source = path_join(arena, command->directory, command->source);
        command->output = command->output ? path_join(arena, command->directory, command->output) : NULL;
    }
    command->directory = call.directory;
    command->arguments = call.words;
    command->environment = call.environment;
    command->launcher = call.cache;
    command->problem = call.problem;
}

static bool read_call(const cJSON *entry, bool is_windows, struct compile_command *command,
                      struct arena *arena)
{
    const cJSON *arguments = cJSON_GetObjectItemCaseSensitive(entry, "arguments");
    const char *line = cJSON_IsArray(arguments) ? NULL : json_text_of(entry, "command");
    struct strings words = line && is_windows ? response_file_split(line, true, arena) : (struct strings){0};
    if (!line && !(cJSON_IsArray(arguments) && read_arguments(arguments, arena, &words)))
        return false;
    take_call(command,
              line && !is_windows ? compiler_call_in_line(line, command->directory, command->source, arena)
                                  : compiler_call_in_words(words, command->directory, command->source, arena),
              arena);
    return true;
}

static bool visit_entry(const struct parser *parser, const cJSON *entry, struct error *err)
{
    struct compile_command command = {.directory = json_text_of(entry, "directory"),
                                      .source = json_text_of(entry, "file"),
                                      .output = json_text_of(entry, "output")};
    if (!command.directory || !command.source)
        return fail(parser, "an entry lacks its 'directory' or 'file'", err);
    struct arena arena = {0};
    const bool is_windows = path_is_windows(command.directory) || text_starts(command.directory, "\\\\");
    const bool ok =
        read_call(entry, is_windows, &command, &arena) ||
        fail(parser, "an entry has neither a 'command' nor a list of strings as 'arguments'", err);
    if (ok && command_line_interpret(&command, is_windows, &arena))
        parser->visit(parser->context, &command);
    arena_release(&arena);
    return ok;
}

static bool parse_entry(struct parser *parser, struct error *err)
{
    skip_space(parser);
    const char *end = parser->at;
    cJSON *entry = cJSON_ParseWithLengthOpts(parser->at, (size_t)(parser->end - parser->at), &end, false);
    if (!entry) {
        parser->at = end;
        return fail(parser, "the JSON is damaged or cut short", err);
    }
    const bool ok = visit_entry(parser, entry, err);
    cJSON_Delete(entry);
    parser->at = end;
    return ok;
}

bool compile_db_parse(struct slice json, compile_db_visitor visit, void *context, struct error *err)
{
    struct parser parser = {json.bytes, json.bytes, json.bytes + json.length, visit, context};
    if (slice_starts(json, "\xFF\xFE") || slice_starts(json, "\xFE\xFF"))
        return fail(&parser, "the file was saved as UTF-16; convert it to UTF-8", err);
    if (json.length >= 3)
        parser.at = text_skip_bom(parser.at);
    if (!take(&parser, '['))
        return fail(&parser, "expected a list of compile commands", err);
    if (!take(&parser, ']')) {
        do {
            if (!parse_entry(&parser, err))
                return false;
        } while (take(&parser, ','));
        if (!take(&parser, ']'))
            return fail(&parser, "expected ',' or ']'", err);
    }
    skip_space(&parser);
    return parser.at == parser.end || fail(&parser, "expected nothing after the list", err);
}
