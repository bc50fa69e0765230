#include "formats/command/shell_walk.h"

#include "buildtally/file.h"
#include "formats/command/shell.h"

enum { DEEPEST_SUBSHELL = 8, MOST_COMMANDS = 1000 };

static void change_shell(struct invocation *shell, const struct strings *words, struct arena *arena)
{
    const char *name = words->items[0];
    if (text_same(name, "cd")) {
        if (words->count == 2 && *words->items[1] != '-')
            invocation_change_directory(shell, words->items[1], arena);
        else
            invocation_complain(shell, "has a 'cd' without one plain directory");
        return;
    }
    for (size_t i = 1; i < words->count; i++)
        if (text_same(name, "unset") || strchr(words->items[i], '='))
            invocation_change_variable(shell, words->items[i], arena);
}

/* Takes the keywords of compound commands off the front, so that a compile inside one is still found. */
static void skip_keywords(struct invocation *shell, struct strings *words, struct arena *arena)
{
    static const char *const keywords[] = {"if",     "then", "else",  "elif",  "while", "until",
                                           "do",     "for",  "case",  "{",     "!",     ".",
                                           "source", "eval", "alias", "pushd", "popd",  NULL};
    for (; words->count && text_is_any(words->items[0], keywords); words->items++, words->count--)
        invocation_complain(shell, arena_format(arena, "uses the shell's '%s'", words->items[0]));
}

/* `shell` is the state that later commands inherit. The result has no words unless it runs a program. */
static struct invocation read_command(struct invocation *shell, const struct shell_command *command,
                                      struct arena *arena)
{
    struct strings words = command->words;
    skip_keywords(shell, &words, arena);
    struct invocation call = *shell;
    call.words = words;
    if (command->expansion)
        invocation_complain(&call, arena_format(arena, "needs a shell to expand '%s'", command->expansion));
    launchers_unwrap(&call, arena);
    if (call.words.count && !text_is_any(call.words.items[0], ANY_OF("cd", "export", "unset")))
        return call;
    if (!command->is_forked) {
        if (command->follows_failure)
            invocation_complain(&call, "changes its directory or variables only if a step fails");
        if (call.words.count)
            change_shell(&call, &call.words, arena);
        *shell = call;
    }
    return (struct invocation){0};
}

bool shell_walk(struct invocation start, const char *line, invocation_visitor *visit, void *context,
                struct arena *arena)
{
    const struct shell_script script = shell_parse(line, arena);
    struct invocation shells[DEEPEST_SUBSHELL] = {start};
    invocation_complain(&shells[0], script.problem);
    for (size_t i = 0; i < script.commands.count; i++) {
        const struct shell_command *command = &script.commands.items[i];
        if (command->depth >= DEEPEST_SUBSHELL || i == MOST_COMMANDS)
            return false;
        for (uint32_t depth = command->kept_depth; depth < command->depth; depth++)
            shells[depth + 1] = shells[depth];
        const struct invocation call = read_command(&shells[command->depth], command, arena);
        if (call.words.count)
            visit(context, call);
    }
    return true;
}

const char *shell_line_of(const struct strings *words)
{
    const bool runs_shell = words->count == 3 &&
                            text_is_any(path_base(words->items[0]), ANY_OF("sh", "bash", "dash")) &&
                            text_same(words->items[1], "-c");
    return runs_shell ? words->items[2] : NULL;
}
