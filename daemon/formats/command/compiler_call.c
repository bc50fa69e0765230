#include "formats/command/compiler_call.h"

#include "buildtally/file.h"
#include "formats/command/shell.h"

enum { DEEPEST_SUBSHELL = 8, MOST_COMMANDS = 1000 };

/* Evidence that a command is the compile; the highest sum wins. */
enum { SCORE_ANY = 1, SCORE_STOPS_AT_OBJECT = 2, SCORE_NAMES_SOURCE = 4, SCORE_RUNS_COMPILER = 8 };

struct search {
    const char *source_base;
    struct arena *arena;
    struct invocation best;
    uint32_t best_score, compiles;
};

enum compiler_kind compiler_kind_of(const char *program, struct arena *arena)
{
    /* A name may have a target before it and a version after it, as in aarch64-linux-gnu-clang++-19. */
    char *name = arena_string(arena, program_name(program, arena));
    for (size_t length = strlen(name); length && strchr("0123456789.-", name[length - 1]);)
        name[--length] = '\0';
    const char *last = strrchr(name, '-') ? strrchr(name, '-') + 1 : name;
    if (text_same(name, "cl") || text_ends(name, "clang-cl"))
        return COMPILER_CL;
    return text_is_any(last, ANY_OF("clang", "clang++", "gcc", "g++", "cc", "c++", "amdclang", "amdclang++",
                                    "armclang", "icx", "icpx", "emcc", "em++"))
               ? COMPILER_GNU
               : COMPILER_NONE;
}

static void consider(struct search *search, struct invocation call)
{
    if (!call.words.count)
        return;
    uint32_t score = SCORE_ANY;
    for (size_t i = 1; i < call.words.count; i++) {
        score |= text_same(call.words.items[i], "-c") ? SCORE_STOPS_AT_OBJECT : 0;
        score |= text_ends(call.words.items[i], search->source_base) ? SCORE_NAMES_SOURCE : 0;
    }
    if (compiler_kind_of(call.words.items[0], search->arena) != COMPILER_NONE) {
        score |= SCORE_RUNS_COMPILER;
        search->compiles += (score & SCORE_STOPS_AT_OBJECT) != 0;
    }
    if (score > search->best_score) {
        search->best = call;
        search->best_score = score;
    }
}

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

/* `shell` is the state that later commands inherit. */
static void read_command(struct search *search, struct invocation *shell, const struct shell_command *command)
{
    struct arena *arena = search->arena;
    struct strings words = command->words;
    skip_keywords(shell, &words, arena);
    struct invocation call = *shell;
    call.words = words;
    if (command->expansion)
        invocation_complain(&call, arena_format(arena, "needs a shell to expand '%s'", command->expansion));
    launchers_unwrap(&call, arena);
    if (call.words.count && !text_is_any(call.words.items[0], ANY_OF("cd", "export", "unset"))) {
        consider(search, call);
    } else if (!command->is_forked) {
        if (command->follows_failure)
            invocation_complain(&call, "changes its directory or variables only if a step fails");
        if (call.words.count)
            change_shell(&call, &call.words, arena);
        *shell = call;
    }
}

static void read_line(struct search *search, struct invocation start, const char *line)
{
    const struct shell_script script = shell_parse(line, search->arena);
    struct invocation shells[DEEPEST_SUBSHELL] = {start};
    invocation_complain(&shells[0], script.problem);
    for (size_t i = 0; i < script.commands.count; i++) {
        const struct shell_command *command = &script.commands.items[i];
        if (command->depth >= DEEPEST_SUBSHELL || i == MOST_COMMANDS) {
            invocation_complain(&search->best, "is too long or too deeply nested");
            return;
        }
        for (uint32_t depth = command->kept_depth; depth < command->depth; depth++)
            shells[depth + 1] = shells[depth];
        read_command(search, &shells[command->depth], command);
    }
}

static bool runs_shell(const struct strings *words)
{
    return words->count == 3 && text_is_any(path_base(words->items[0]), ANY_OF("sh", "bash", "dash")) &&
           text_same(words->items[1], "-c");
}

static struct invocation conclude(struct search *search)
{
    if (runs_shell(&search->best.words)) {
        search->best_score = 0;
        read_line(search, search->best, search->best.words.items[2]);
    }
    struct invocation call = search->best;
    if (search->best_score < SCORE_RUNS_COMPILER && call.words.count)
        invocation_complain(&call,
                            arena_format(search->arena, "runs '%s', which is no known compiler or launcher",
                                         call.words.items[0]));
    if (search->compiles > 1)
        invocation_complain(&call, "runs more than one compile");
    return call;
}

struct invocation compiler_call_in_line(const char *line, const char *directory, const char *source,
                                        struct arena *arena)
{
    struct search search = {path_base(source), arena, .best = {.directory = directory}};
    read_line(&search, search.best, line);
    return conclude(&search);
}

struct invocation compiler_call_in_words(struct strings words, const char *directory, const char *source,
                                         struct arena *arena)
{
    struct search search = {path_base(source), arena, .best = {.directory = directory}};
    struct invocation call = {.directory = directory, .words = words};
    launchers_unwrap(&call, arena);
    consider(&search, call);
    return conclude(&search);
}
