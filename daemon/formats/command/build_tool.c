#include "formats/command/build_tool.h"

#include "buildtally/file.h"
#include "formats/command/shell_walk.h"

struct search {
    const char *directory;
    bool is_unknown; /* There are several, or only a shell knows which it is. */
    struct arena *arena;
};

/* "" past the last. */
static const char *word_at(const struct strings *words, size_t i)
{
    return i < words->count ? words->items[i] : "";
}

/* The value of `option` at word `i`: the next word, or the rest of a word that starts with `glued`. */
static const char *option_value(const struct strings *words, size_t i, const char *option, const char *glued)
{
    if (text_same(words->items[i], option))
        return word_at(words, i + 1);
    return text_starts(words->items[i], glued) ? words->items[i] + strlen(glued) : NULL;
}

/* For make, each -C starts from the one before. For the others, the last one counts. */
static const char *changed_directory(const struct strings *words, bool is_make, struct arena *arena)
{
    const char *directory = ".";
    for (size_t i = 1; i < words->count && !text_same(words->items[i], "--"); i++) {
        const char *step = option_value(words, i, "-C", "-C");
        step = step ? step : option_value(words, i, "--directory", "--directory=");
        if (step && *step)
            directory = is_make ? path_join(arena, directory, step) : step;
    }
    return directory;
}

/* NULL for a program that is no build tool, and for a preset. */
static const char *directory_of(const struct strings *words, struct arena *arena)
{
    const char *program = path_base(word_at(words, 0));
    if (text_is_any(program, ANY_OF("ninja", "ninja-build", "samu", "make", "gmake")) ||
        (text_same(program, "meson") && text_same(word_at(words, 1), "compile")))
        return changed_directory(words, text_ends(program, "make"), arena);
    const bool is_cmake = text_same(program, "cmake") && text_same(word_at(words, 1), "--build");
    return is_cmake && !strchr("-", *word_at(words, 2)) ? words->items[2] : NULL;
}

static void consider(void *context, struct invocation call)
{
    struct search *search = context;
    const char *named = directory_of(&call.words, search->arena);
    if (!named)
        return;
    const char *directory = path_tidy(search->arena, path_join(search->arena, call.directory, named));
    /* A tool that is not sent anywhere may well pass the work on to a known build directory. */
    if (text_same(directory, ".") && !strings_contain(&call.words, "."))
        return;
    search->is_unknown |= (call.problem && strpbrk(directory, "$`*?~")) ||
                          (search->directory && !text_same(search->directory, directory));
    search->directory = directory;
}

const char *build_tool_directory(struct strings words, struct arena *arena)
{
    struct search search = {.arena = arena};
    struct invocation call = {.directory = ".", .words = words};
    launchers_unwrap(&call, arena);
    const char *line = shell_line_of(&call.words);
    if (!line)
        consider(&search, call);
    else if (!shell_walk(call, line, consider, &search, arena))
        return NULL;
    return search.is_unknown ? NULL : search.directory;
}
