#include "arguments.h"

struct parser {
    const char *const *words;
    struct request *request;
    struct arena *arena;
    bool has_command, options_ended, wants_help, wants_version;
};

static bool find_option(const struct parser *parser, const char *name, enum option_id *id, struct error *err)
{
    if (request_find_option(parser->request, name, id, err))
        return true;
    if (!parser->has_command && !text_starts(err->hint, "did you mean"))
        error_hint(err, "'buildtally help COMMAND' lists a command's options");
    return false;
}

/* Reads --name, --name=VALUE, --name VALUE, -xVALUE or -x VALUE. */
static bool take_option(struct parser *parser, const char *word, struct error *err)
{
    const bool is_long = word[1] == '-';
    const char *name = word + (is_long ? 2 : 1);
    const size_t length = is_long ? strcspn(name, "=") : 1;
    const char *value = name[length] ? name + length + is_long : NULL;
    enum option_id id = 0;
    if (!find_option(parser, arena_copy(parser->arena, name, length), &id, err))
        return false;
    const struct option_spec *option = &options[id];
    if (option->kind == VALUE_NONE && value)
        return error_set(err, ERROR_USAGE, "--%s takes no value", option->name);
    if (option->kind != VALUE_NONE && !value) {
        if (!*parser->words)
            return error_set(err, ERROR_USAGE, "'%s' needs %s", word, option->value);
        value = *parser->words++;
    }
    parser->request->options[id] = value ? value : "";
    return true;
}

static bool take_word(struct parser *parser, struct error *err)
{
    struct request *request = parser->request;
    const char *word = *parser->words++;
    const bool is_option = !parser->options_ended && word[0] == '-' && word[1];
    if (!is_option && !parser->has_command) {
        parser->has_command = true;
        return request_set_command(request, word, err);
    }
    if (!is_option) {
        request->arguments[request->argument_count++] = word;
        parser->options_ended |= request->command == COMMAND_RUN;
    } else if (text_same(word, "--")) {
        parser->options_ended = true;
    } else if (text_same(word, "--help") || text_same(word, "-h")) {
        parser->wants_help = true;
    } else if (text_same(word, "--version")) {
        parser->wants_version = true;
    } else {
        return take_option(parser, word, err);
    }
    return true;
}

/* Help ignores all other arguments and options. */
static void turn_into_help(struct request *request, bool has_command)
{
    if (has_command && request->command != COMMAND_HELP) {
        request->arguments[0] = commands[request->command].name;
        request->argument_count = 1;
    }
    *request = (struct request){
        .command = COMMAND_HELP, .arguments = request->arguments, .argument_count = request->argument_count};
}

static bool check_client_options(const struct request *request, struct error *err)
{
    const struct command *command = &commands[request->command];
    const char *format = request->options[OPTION_FORMAT];
    if (request->options[OPTION_JSON] && format && !text_same(format, "json"))
        return error_set(err, ERROR_USAGE, "give only one of --json and --format");
    if (!command_has(command, OPTION_OUTPUT) || request->options[OPTION_OUTPUT])
        return true;
    error_set(err, ERROR_USAGE, "'%s' needs -o FILE", command->name);
    return error_hint(err, "name the file to write, or give '-o -' for stdout");
}

bool arguments_parse(const char *const *words, enum intent *intent, struct request *request,
                     struct arena *arena, struct error *err)
{
    size_t count = 0;
    while (words[count])
        count++;
    /* One more, so that the arguments end with NULL, as exec() wants them. */
    *request = (struct request){.arguments = arena_alloc(arena, count + 1, sizeof(const char *))};
    struct parser parser = {.words = words, .request = request, .arena = arena};
    while (*parser.words)
        if (!take_word(&parser, err))
            return false;
    *intent = parser.wants_version ? INTENT_VERSION : count ? INTENT_COMMAND : INTENT_SHORT_HELP;
    if (*intent != INTENT_COMMAND)
        return true;
    if (parser.wants_help || request->command == COMMAND_HELP) {
        turn_into_help(request, parser.has_command);
    } else if (!parser.has_command) {
        error_set(err, ERROR_USAGE, "no command was given");
        return error_hint(err, "start with 'summary'; 'buildtally help' lists the commands");
    }
    return request_check(request, err) && check_client_options(request, err);
}
