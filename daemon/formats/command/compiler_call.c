#include "formats/command/compiler_call.h"

#include "buildtally/file.h"
#include "formats/command/shell_walk.h"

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

static void consider(void *context, struct invocation call)
{
    struct search *search = context;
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

static void read_line(struct search *search, struct invocation start, const char *line)
{
    if (!shell_walk(start, line, consider, search, search->arena))
        invocation_complain(&search->best, "is too long or too deeply nested");
}

static struct invocation conclude(struct search *search)
{
    const char *line = shell_line_of(&search->best.words);
    if (line) {
        search->best_score = 0;
        read_line(search, search->best, line);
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
