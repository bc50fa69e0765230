#include "help/help.h"

#include "draw/paragraph.h"

#include <ctype.h>

enum { INDENT = 2, GAP = 2, COMMAND_COLUMN = 24, OPTION_COLUMN = 27, EXAMPLE_COLUMN = 34 };

const struct example help_first_steps[] = {
    {"buildtally run -- make", "record a clean build"},
    {"buildtally summary", "see where the time goes"},
    {"buildtally fix -o faster.patch", "get a patch to speed it up"},
    {"buildtally show '<vector>'", "explain a file or template"},
    {"buildtally diff", "see what got slower"},
    {NULL, NULL},
};

const struct example *help_examples(const struct command *command, struct arena *arena)
{
    VECTOR(struct example) examples = {0};
    char *rest = arena_string(arena, command->examples ? command->examples : "");
    for (char *why = text_next_line(&rest); why; why = text_next_line(&rest)) {
        const char *arguments = strsep(&why, "\t");
        const char *line =
            arena_format(arena, "buildtally %s%s%s", command->name, *arguments ? " " : "", arguments);
        VECTOR_PUSH(&examples, (struct example){line, why ? why : ""});
    }
    VECTOR_PUSH(&examples, (struct example){NULL, NULL});
    return arena_adopt(arena, examples.items);
}

const char *help_synopsis(const struct command *command, struct arena *arena)
{
    return command->arguments ? arena_format(arena, "%s %s", command->name, command->arguments)
                              : command->name;
}

const char *help_option_names(enum option_id id, struct arena *arena)
{
    const struct option_spec *option = &options[id];
    return arena_format(arena, "%s--%s%s%s",
                        option->letter ? arena_format(arena, "-%c, ", option->letter) : "", option->name,
                        option->value ? " " : "", option->value ? option->value : "");
}

static const char *with_commas(const char *choices, struct arena *arena)
{
    struct buffer list = {0};
    for (const char *at = choices; *at; at++)
        buffer_format(&list, "%s%c", *at == ' ' ? "," : "", *at);
    return arena_adopt(arena, buffer_text(&list));
}

const char *help_option_text(enum option_id id, const char *choices, struct arena *arena)
{
    return choices ? arena_format(arena, "%s: %s", options[id].help, with_commas(choices, arena))
                   : options[id].help;
}

static void put_heading(const struct canvas *canvas, const char *heading)
{
    canvas_put(canvas, "\n");
    canvas_put_styled(canvas, STYLE_BOLD, heading);
    canvas_put(canvas, ":\n");
}

/* A term too long for its column gets a line of its own. So does one whose text would wrap in a sliver. */
static void put_entry(const struct canvas *canvas, const char *term, size_t column, const char *text)
{
    const size_t used = INDENT + strlen(term);
    if (canvas->width && 2 * column >= canvas->width && column + strlen(text) > canvas->width)
        column = 3 * INDENT;
    const bool fits = used + GAP <= column;
    canvas_repeat(canvas, " ", INDENT);
    canvas_put_styled(canvas, STYLE_ACCENT, term);
    canvas_put(canvas, fits && *text ? "" : "\n");
    if (*text) {
        canvas_repeat(canvas, " ", fits ? column - used : column);
        draw_paragraph(canvas, column, text);
    }
}

static void put_examples(const struct canvas *canvas, const char *heading, const struct example *examples)
{
    if (examples->line)
        put_heading(canvas, heading);
    for (; examples->line; examples++)
        put_entry(canvas, examples->line, EXAMPLE_COLUMN, examples->why);
}

static void put_introduction(const struct canvas *canvas)
{
    draw_paragraph(canvas, 0, "buildtally " HELP_PURPOSE ".");
    canvas_put(canvas, "\nUsage: buildtally [-C DIR] COMMAND [options]\n");
    put_examples(canvas, "Start here", help_first_steps);
}

void help_short(const struct canvas *canvas)
{
    put_introduction(canvas);
    canvas_put(canvas, "\n");
    draw_paragraph(canvas, 0, "`buildtally help` lists all commands.");
}

void help_overview(const struct canvas *canvas)
{
    struct arena arena = {0};
    put_introduction(canvas);
    for (const struct command *command = commands; command < commands + COMMAND_COUNT; command++) {
        if (command->section)
            put_heading(canvas, command->section);
        put_entry(canvas, help_synopsis(command, &arena), COMMAND_COLUMN, command->summary);
    }
    canvas_put(canvas, "\n");
    draw_paragraph(canvas, 0, "`buildtally help COMMAND` shows a command's examples and options.");
    arena_release(&arena);
}

static void put_usage(const struct canvas *canvas, const struct command *command, struct arena *arena)
{
    const char *output = command_has(command, OPTION_OUTPUT) ? " -o FILE" : "";
    if (command == &commands[COMMAND_RUN])
        canvas_format(canvas, "\nUsage: buildtally %s [options] %s\n", command->name, command->arguments);
    else
        canvas_format(canvas, "\nUsage: buildtally %s%s%s\n", help_synopsis(command, arena), output,
                      command->options ? " [options]" : "");
    if (command->choices)
        canvas_format(canvas, "\n%s is one of: %s\n", command->arguments,
                      with_commas(command->choices, arena));
}

void help_command(const struct canvas *canvas, const struct command *command)
{
    struct arena arena = {0};
    draw_paragraph(
        canvas, 0,
        arena_format(&arena, "%c%s.", toupper((uint8_t)command->summary[0]), command->summary + 1));
    put_usage(canvas, command, &arena);
    put_examples(canvas, "Examples", help_examples(command, &arena));
    if (command->options)
        put_heading(canvas, "Options");
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        if (command_has(command, id))
            put_entry(canvas, help_option_names(id, &arena), OPTION_COLUMN,
                      help_option_text(id, command_choices(command, id), &arena));
    arena_release(&arena);
}
