#include "formats/command/launchers.h"

#include "buildtally/file.h"

#include <ctype.h>

enum { MOST_VARIABLES = 256 };

/* A program that takes options, then some operands, and then the command to run. */
struct launcher {
    const char *name;
    const char *const *value_options;
    size_t operands;
    bool is_cache;
};

static const char *const time_options[] = {"-f", "--format", "-o", "--output", NULL};
static const char *const nice_options[] = {"-n", "--adjustment", NULL};
static const char *const ionice_options[] = {"-c", "--class", "-n", "--classdata", NULL};
static const char *const timeout_options[] = {"-k", "--kill-after", "-s", "--signal", NULL};
static const char *const stdbuf_options[] = {"-i", "-o", "-e", NULL};

static const struct launcher launchers[] = {{"ccache", .is_cache = true},
                                            {"sccache", .is_cache = true},
                                            {"buildcache", .is_cache = true},
                                            {"distcc", .is_cache = true},
                                            {"icecc", .is_cache = true},
                                            {"time", .value_options = time_options},
                                            {"nice", .value_options = nice_options},
                                            {"ionice", .value_options = ionice_options},
                                            {"stdbuf", .value_options = stdbuf_options},
                                            {"timeout", .value_options = timeout_options, .operands = 1},
                                            {"taskset", .operands = 1},
                                            {.name = "nohup"},
                                            {.name = "exec"},
                                            {.name = "command"}};

void invocation_complain(struct invocation *invocation, const char *problem)
{
    invocation->problem = invocation->problem ? invocation->problem : problem;
}

void invocation_change_directory(struct invocation *invocation, const char *path, struct arena *arena)
{
    invocation->directory = path_tidy(arena, path_join(arena, invocation->directory, path));
}

void invocation_change_variable(struct invocation *invocation, const char *change, struct arena *arena)
{
    const struct strings old = invocation->environment;
    if (old.count == MOST_VARIABLES) {
        invocation_complain(invocation, "sets too many variables");
        return;
    }
    const char **items = arena_alloc(arena, old.count + 1, sizeof *items);
    for (size_t i = 0; i < old.count; i++)
        items[i] = old.items[i];
    items[old.count] = change;
    invocation->environment = (struct strings){items, old.count + 1, old.count + 1};
}

const char *program_name(const char *path, struct arena *arena)
{
    const char *base = path_base(strchr(path, '\\') ? path_with_slashes(arena, path) : path);
    return text_ends(base, ".exe") ? arena_copy(arena, base, path_stem(base).length) : base;
}

const char *launchers_find_cache(const char *line)
{
    return strstr(line, "sccache") ? "sccache" : strstr(line, "ccache") ? "ccache" : NULL;
}

/* These two give "" once the words have run out. */

static const char *peek(const struct invocation *invocation, size_t ahead)
{
    return ahead < invocation->words.count ? invocation->words.items[ahead] : "";
}

static const char *take(struct invocation *invocation)
{
    if (!invocation->words.count)
        return "";
    invocation->words.count--;
    return *invocation->words.items++;
}

static bool is_assignment(const char *word)
{
    const char *end = word;
    while (isalnum((unsigned char)*end) || *end == '_')
        end++;
    return end > word && *end == '=' && !isdigit((unsigned char)*word);
}

/* The options of `env`, and of `cmake -E env`. Assignments follow as they do in a shell. */
static void read_env(struct invocation *invocation, struct arena *arena)
{
    while (*peek(invocation, 0) == '-' || is_assignment(peek(invocation, 0))) {
        const char *word = take(invocation);
        if (*word != '-')
            invocation_change_variable(invocation, word, arena);
        else if (text_is_any(word, ANY_OF("-u", "--unset")))
            invocation_change_variable(invocation, take(invocation), arena);
        else if (text_starts(word, "--unset="))
            invocation_change_variable(invocation, strchr(word, '=') + 1, arena);
        else if (text_is_any(word, ANY_OF("-C", "--chdir")))
            invocation_change_directory(invocation, take(invocation), arena);
        else if (text_starts(word, "--chdir="))
            invocation_change_directory(invocation, strchr(word, '=') + 1, arena);
        else if (!text_same(word, "--"))
            invocation_complain(invocation, arena_format(arena, "gives 'env' the option '%s'", word));
    }
}

/* CMake's wrapper for clang-tidy and the like, and CTest's: options of their own, `--`, and the command. */
static void read_up_to_dashes(struct invocation *invocation)
{
    while (invocation->words.count) {
        const char *word = take(invocation);
        if (text_same(word, "--"))
            return;
        if (text_starts(word, "--launcher=") && !invocation->cache)
            invocation->cache = launchers_find_cache(word);
    }
}

static bool unwrap_cmake(struct invocation *invocation, struct arena *arena)
{
    const char *tool = peek(invocation, 2);
    if (!text_same(peek(invocation, 1), "-E") ||
        !text_is_any(tool, ANY_OF("env", "chdir", "time", "__run_co_compile")))
        return false;
    for (size_t i = 0; i < 3; i++)
        (void)take(invocation);
    if (text_same(tool, "env"))
        read_env(invocation, arena);
    else if (text_same(tool, "chdir"))
        invocation_change_directory(invocation, take(invocation), arena);
    else if (text_same(tool, "__run_co_compile"))
        read_up_to_dashes(invocation);
    return true;
}

static void skip_launcher(struct invocation *invocation, const struct launcher *launcher)
{
    (void)take(invocation);
    if (launcher->is_cache) {
        invocation->cache = invocation->cache ? invocation->cache : launcher->name;
        while (is_assignment(peek(invocation, 0))) /* Settings of the cache, not variables. */
            (void)take(invocation);
        return;
    }
    while (*peek(invocation, 0) == '-') {
        const char *option = take(invocation);
        if (launcher->value_options && text_is_any(option, launcher->value_options))
            (void)take(invocation);
    }
    for (size_t i = 0; i < launcher->operands; i++)
        (void)take(invocation);
}

static bool unwrap_one(struct invocation *invocation, struct arena *arena)
{
    const char *name = program_name(peek(invocation, 0), arena);
    if (is_assignment(peek(invocation, 0))) {
        invocation_change_variable(invocation, take(invocation), arena);
        return true;
    }
    if (text_same(name, "env")) {
        (void)take(invocation);
        read_env(invocation, arena);
        return true;
    }
    if (text_same(name, "ctest") && text_is_any(peek(invocation, 1), ANY_OF("--launch", "--instrument"))) {
        read_up_to_dashes(invocation);
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(launchers); i++) {
        if (text_same(name, launchers[i].name)) {
            skip_launcher(invocation, &launchers[i]);
            return true;
        }
    }
    return text_same(name, "cmake") && unwrap_cmake(invocation, arena);
}

void launchers_unwrap(struct invocation *invocation, struct arena *arena)
{
    for (bool is_wrapped = true; is_wrapped;)
        is_wrapped = unwrap_one(invocation, arena);
    /* A link in such a folder runs the cache under the compiler's name. */
    if (!invocation->cache && strstr(peek(invocation, 0), "ccache/"))
        invocation->cache = launchers_find_cache(peek(invocation, 0));
}
