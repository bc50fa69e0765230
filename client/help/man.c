/* buildtally(1), in roff. */
#include "help/help.h"

static const char opening[] =
    ".TH BUILDTALLY 1 \"\" \"buildtally " BUILDTALLY_VERSION "\" \"User Commands\"\n"
    ".nh\n.ad l\n"
    ".SH NAME\nbuildtally, buildtallyd \\- " HELP_PURPOSE "\n"
    ".SH SYNOPSIS\n.B buildtally\n[\\fB\\-C\\fR \\fIDIR\\fR] \\fICOMMAND\\fR [\\fIoptions\\fR]\n"
    ".br\n.B buildtallyd\n[\\fB\\-\\-foreground\\fR]\n"
    ".SH DESCRIPTION\n"
    ".B buildtallyd\nwatches build directories, reads each trace that clang writes under\n"
    ".BR \\-ftime\\-trace ,\nand keeps it in SQLite.\n"
    ".B buildtally\nasks it questions, and starts it when none runs.\n"
    "Results go to stdout, and all else to stderr.\n"
    ".SH EXAMPLES\n";

static const char closing[] =
    ".TP\n.B \\-h, \\-\\-help\nexplain the command\n"
    ".TP\n.B \\-\\-version\nprint the version\n"
    ".SH EXIT STATUS\n0 on success, 1 when\n.B check\nfinds a regression, and 2 on any error.\n"
    ".B run\nexits as its command did.\n"
    ".SH ENVIRONMENT\n"
    ".TP\n.B BUILDTALLY_HOME\none directory for the databases, the log and the socket\n"
    ".TP\n.B XDG_STATE_HOME\notherwise the databases and the log are in its subdirectory\n.IR buildtally ;\n"
    "by default\n.I ~/.local/state\n"
    ".TP\n.B XDG_RUNTIME_DIR\notherwise the socket is under it\n"
    ".TP\n.B NO_COLOR\nturns colour off\n"
    ".TP\n.B COLUMNS\nthe width that tables fit on a terminal\n"
    ".SH SEE ALSO\n.BR clang (1),\n.BR ninja (1),\n.BR sqlite3 (1)\n";

/* Writes `macro`, and then `text` as a line that roff prints as it stands. */
static void put_line(const struct canvas *canvas, const char *macro, const char *text)
{
    canvas_format(canvas, "%s\\&", macro);
    for (const char *at = text; *at; at++) {
        const char *escape = *at == '-'    ? "\\-"
                             : *at == '\\' ? "\\e"
                             : *at == '\'' ? "\\(aq"
                             : *at == '"'  ? "\\(dq"
                                           : NULL;
        canvas_put_slice(canvas, escape ? slice_of(escape) : (struct slice){at, 1});
    }
    canvas_put(canvas, "\n");
}

static void put_entry(const struct canvas *canvas, const char *term, const char *text)
{
    put_line(canvas, ".TP\n.B ", term);
    put_line(canvas, "", text);
}

static void put_examples(const struct canvas *canvas, const struct example *examples)
{
    for (; examples->line; examples++)
        put_entry(canvas, examples->line, examples->why);
}

static void put_command(const struct canvas *canvas, const struct command *command, struct arena *arena)
{
    if (command->section)
        put_line(canvas, ".SS ", command->section);
    put_entry(canvas, help_synopsis(command, arena), command->summary);
    if (command->choices)
        put_line(canvas, ".br\n", arena_format(arena, "%s: %s", command->arguments, command->choices));
    const char *lead = ".br\nOptions:\n";
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (command_has(command, id)) {
            const char *choices = id == OPTION_BY ? arena_format(arena, " (%s)", command->by) : "";
            put_line(canvas, lead, arena_format(arena, "--%s%s", options[id].name, choices));
            lead = "";
        }
    }
    if (command->examples) {
        canvas_put(canvas, ".RS\n");
        put_examples(canvas, help_examples(command, arena));
        canvas_put(canvas, ".RE\n");
    }
}

void help_man_page(const struct canvas *canvas)
{
    struct arena arena = {0};
    canvas_put(canvas, opening);
    put_examples(canvas, help_first_steps);
    canvas_put(canvas, ".SH COMMANDS\n");
    for (enum command_id id = 0; id < COMMAND_COUNT; id++)
        put_command(canvas, &commands[id], &arena);
    canvas_put(canvas, ".SH OPTIONS\n");
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        put_entry(canvas, help_option_names(id, &arena), help_option_text(id, options[id].choices, &arena));
    canvas_put(canvas, closing);
    arena_release(&arena);
}
