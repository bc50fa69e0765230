/* Completion scripts for bash, zsh and fish. */
#include "help/help.h"

static const char *command_names(struct arena *arena)
{
    struct buffer names = {0};
    for (enum command_id id = 0; id < COMMAND_COUNT; id++)
        buffer_format(&names, "%s%s", id ? " " : "", commands[id].name);
    return arena_adopt(arena, buffer_text(&names));
}

/* The words that may be the command's argument, or NULL. */
static const char *argument_choices(const struct command *command, struct arena *arena)
{
    return command == &commands[COMMAND_HELP] ? command_names(arena) : command->choices;
}

/* Unit names, exported databases and FILE:LINE are paths too, so most commands that take arguments offer
 * files. */
static bool offers_files(const struct command *command)
{
    return command->most_arguments && !command->choices && command != &commands[COMMAND_HELP];
}

/* Puts a backslash before each of `special`. */
static const char *escaped(const char *text, const char *special, struct arena *arena)
{
    struct buffer out = {0};
    for (const char *at = text; *at; at++)
        buffer_format(&out, "%s%c", strchr(special, *at) ? "\\" : "", *at);
    return arena_adopt(arena, buffer_text(&out));
}

static const char bash_opening[] =
    "    local current=${COMP_WORDS[COMP_CWORD]} command='' option='' words='' options='' files='' by='' i\n"
    "    for ((i = 1; i < COMP_CWORD; i++)); do\n"
    "        case ${COMP_WORDS[i]} in\n"
    "        =) ;;\n"
    "        --) compopt -o default 2>/dev/null; return ;;\n"
    "        -*) option=${COMP_WORDS[i]}; [[ $valued == *\" $option \"* ]] || option='' ;;\n"
    "        *) [[ $option || $command ]] || command=${COMP_WORDS[i]}; option='' ;;\n"
    "        esac\n"
    "    done\n"
    "    [[ $current == = ]] && current=''\n"
    "    case $command in\n";

static const char bash_closing[] = "    '') [[ $current == -* ]] && words=\"$options --help\" files='' ;;\n"
                                   "    *) words='' files='' ;;\n"
                                   "    esac\n"
                                   "    [[ $files ]] && compopt -o default 2>/dev/null\n"
                                   "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n"
                                   "}\n"
                                   "complete -F _buildtally buildtally\n";

/* "--limit|-n", with the given separator. */
static const char *spellings(enum option_id id, char separator, struct arena *arena)
{
    const struct option_spec *option = &options[id];
    return option->letter ? arena_format(arena, "--%s%c-%c", option->name, separator, option->letter)
                          : arena_format(arena, "--%s", option->name);
}

static void put_bash_command(const struct canvas *canvas, const struct command *command, struct arena *arena)
{
    const char *choices = argument_choices(command, arena);
    canvas_format(canvas, "    %s) words='%s' files='%s' by='%s' options='", command->name,
                  choices ? choices : "", offers_files(command) ? "yes" : "", command->by ? command->by : "");
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        if (command_has(command, id))
            canvas_format(canvas, " --%s", options[id].name);
    canvas_put(canvas, "' ;;\n");
}

static void put_bash_value(const struct canvas *canvas, enum option_id id, struct arena *arena)
{
    const char *choices = id == OPTION_BY ? "$by" : options[id].choices;
    if (choices || options[id].kind == VALUE_PATH)
        canvas_format(canvas, "    %s) words=\"%s\" files='%s' ;;\n", spellings(id, '|', arena),
                      choices ? choices : "", choices ? "" : "yes");
}

void complete_bash(const struct canvas *canvas)
{
    struct arena arena = {0};
    canvas_put(canvas, "# shellcheck shell=bash\n_buildtally() {\n    local valued='");
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        if (options[id].kind != VALUE_NONE)
            canvas_format(canvas, " %s", spellings(id, ' ', &arena));
    canvas_format(canvas, " '\n%s", bash_opening);
    for (enum command_id id = 0; id < COMMAND_COUNT; id++)
        put_bash_command(canvas, &commands[id], &arena);
    canvas_format(canvas, "    '') words='%s' options='--directory --version' ;;\n", command_names(&arena));
    canvas_put(canvas, "    esac\n    case $option in\n");
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        put_bash_value(canvas, id, &arena);
    canvas_put(canvas, bash_closing);
    arena_release(&arena);
}

static void put_zsh_option(const struct canvas *canvas, enum option_id id, const char *choices,
                           struct arena *arena)
{
    const struct option_spec *option = &options[id];
    const char *action = choices                      ? arena_format(arena, "(%s)", choices)
                         : option->kind == VALUE_PATH ? "_files"
                                                      : " ";
    const char *value = option->value ? arena_format(arena, ":%s:%s", option->value, action) : "";
    const char *help = escaped(option->help, "\"$`[]", arena);
    canvas_format(canvas, " \\\n        \"--%s%s[%s]%s\"", option->name, option->value ? "=" : "", help,
                  value);
    if (option->letter)
        canvas_format(canvas, " \\\n        \"-%c%s[%s]%s\"", option->letter, option->value ? "+" : "", help,
                      value);
}

static void put_zsh_command(const struct canvas *canvas, const struct command *command, struct arena *arena)
{
    canvas_format(canvas, "    %s) _arguments -S '--help[explain the command]'", command->name);
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        if (command_has(command, id))
            put_zsh_option(canvas, id, command_choices(command, id), arena);
    const char *choices = argument_choices(command, arena);
    if (choices)
        canvas_format(canvas, " '1:argument:(%s)'", choices);
    else if (offers_files(command))
        canvas_put(canvas, command == &commands[COMMAND_RUN] ? " '*::command:_normal'" : " '*:file:_files'");
    canvas_put(canvas, " ;;\n");
}

void complete_zsh(const struct canvas *canvas)
{
    struct arena arena = {0};
    canvas_put(canvas, "#compdef buildtally\n\n_buildtally() {\n    local context state state_descr line\n"
                       "    local -A opt_args\n    local -a names=(\n");
    for (enum command_id id = 0; id < COMMAND_COUNT; id++)
        canvas_format(canvas, "        \"%s:%s\"\n", commands[id].name,
                      escaped(commands[id].summary, "\"$`", &arena));
    canvas_put(canvas, "    )\n    _arguments '--help[list the commands]' '--version[print the version]'");
    put_zsh_option(canvas, OPTION_DIRECTORY, NULL, &arena);
    canvas_put(canvas, " '1:command:->command' '*::argument:->argument' && return\n"
                       "    [[ $state == command ]] && { _describe command names; return }\n"
                       "    case $words[1] in\n");
    for (enum command_id id = 0; id < COMMAND_COUNT; id++)
        put_zsh_command(canvas, &commands[id], &arena);
    /* The file works both from $fpath and when it is sourced. */
    canvas_put(canvas, "    esac\n}\n\nif [[ $funcstack[1] == _buildtally ]]; then\n    _buildtally \"$@\"\n"
                       "else\n    compdef _buildtally buildtally\nfi\n");
    arena_release(&arena);
}

static void put_fish_option(const struct canvas *canvas, const char *lead, enum option_id id,
                            const char *choices, struct arena *arena)
{
    const struct option_spec *option = &options[id];
    canvas_format(canvas, "%s -l %s", lead, option->name);
    if (option->letter)
        canvas_format(canvas, " -s %c", option->letter);
    if (option->value)
        canvas_put(canvas, option->kind == VALUE_PATH ? " -r -F" : " -x");
    if (choices)
        canvas_format(canvas, " -a '%s'", choices);
    canvas_format(canvas, " -d '%s'\n", escaped(option->help, "'\\", arena));
}

static void put_fish_command(const struct canvas *canvas, const struct command *command, struct arena *arena)
{
    const char *lead =
        arena_format(arena, "complete -c buildtally -n '__buildtally_command_is %s'", command->name);
    const char *choices = argument_choices(command, arena);
    if (choices)
        canvas_format(canvas, "%s -a '%s'\n", lead, choices);
    else if (offers_files(command))
        canvas_format(canvas, "%s -F\n", lead);
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        if (command_has(command, id))
            put_fish_option(canvas, lead, id, command_choices(command, id), arena);
}

/* Whether the command typed so far is the function's argument; with no argument, whether there is none. */
static void put_fish_condition(const struct canvas *canvas)
{
    canvas_put(canvas, "function __buildtally_command_is --argument-names wanted\n"
                       "    argparse --stop-nonopt");
    for (const struct option_spec *option = options; option < options + OPTION_COUNT; option++) {
        canvas_put(canvas, " ");
        if (option->letter)
            canvas_format(canvas, "%c/", option->letter);
        canvas_format(canvas, "%s%s", option->name, option->value ? "=" : "");
    }
    canvas_put(canvas, " -- (commandline -opc)[2..] 2>/dev/null\n    test \"$argv[1]\" = \"$wanted\"\nend\n");
}

void complete_fish(const struct canvas *canvas)
{
    static const char first[] = "complete -c buildtally -n __buildtally_command_is";
    struct arena arena = {0};
    put_fish_condition(canvas);
    canvas_put(canvas,
               "complete -c buildtally -f\ncomplete -c buildtally -l help -s h -d 'explain the command'\n");
    canvas_format(canvas, "%s -l version -d 'print the version'\n", first);
    put_fish_option(canvas, first, OPTION_DIRECTORY, NULL, &arena);
    for (const struct command *command = commands; command < commands + COMMAND_COUNT; command++) {
        canvas_format(canvas, "%s -a %s -d '%s'\n", first, command->name,
                      escaped(command->summary, "'\\", &arena));
        put_fish_command(canvas, command, &arena);
    }
    arena_release(&arena);
}
