#include "project/command_line.h"

#include "buildtally/file.h"

#define ANY_OF(...) ((const char *const[]){__VA_ARGS__, NULL})

#define CCACHE_SKIP "--ccache-skip"

static const char blanks[] = " \t\r\n";

/* These copy one word to `*out` and return its end. No word grows by being unquoted. */

static const char *take_posix_word(const char *at, char **out)
{
    for (char quote = 0;; at++) {
        const size_t plain = strcspn(at, quote ? "\"'\\" : "\"'\\ \t\r\n");
        *out = mempcpy(*out, at, plain);
        at += plain;
        if (!*at || strchr(blanks, *at))
            return at;
        if (*at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\$`", at[1]))))
            *(*out)++ = *++at;
        else if (*at == quote)
            quote = 0;
        else if (!quote && *at != '\\')
            quote = *at;
        else
            *(*out)++ = *at;
    }
}

/* Backslashes are plain except before a quote, where each pair is one and an odd one escapes the quote. */
static const char *take_windows_word(const char *at, char **out)
{
    for (bool is_quoted = false; *at && (is_quoted || !strchr(blanks, *at));) {
        const size_t backslashes = strspn(at, "\\");
        if (at[backslashes] == '"') {
            *out = mempcpy(*out, at, backslashes / 2);
            *out = mempcpy(*out, "\"", backslashes % 2);
            is_quoted ^= backslashes % 2 == 0;
            at += backslashes + 1;
        } else {
            const size_t plain = backslashes ? backslashes : 1 + strcspn(at + 1, "\"\\ \t\r\n");
            *out = mempcpy(*out, at, plain);
            at += plain;
        }
    }
    return at;
}

void command_line_split(const char *line, bool is_windows, struct arena *arena, struct strings *words)
{
    char *out = arena_alloc(arena, strlen(line) + 1, 1);
    while (*(line += strspn(line, blanks))) {
        VECTOR_PUSH(words, out);
        line = is_windows ? take_windows_word(line, &out) : take_posix_word(line, &out);
        *out++ = '\0';
    }
}

const char *command_line_find_cache(const char *line)
{
    return strstr(line, "sccache") ? "sccache" : strstr(line, "ccache") ? "ccache" : NULL;
}

struct reading {
    struct compile_command *command;
    struct arena *arena;
    bool is_windows;
    bool is_cl; /* The driver takes MSVC's options. */
    bool stops_at_object, makes_no_object, names_language;
    const char *source_base;
    const char *trace_option;
};

static const char *as_path(const struct reading *reading, const char *text)
{
    return text && reading->is_windows ? path_with_slashes(reading->arena, text) : text;
}

static const char *program_name(const struct reading *reading, const char *path)
{
    const char *base = path_base(as_path(reading, path));
    return text_ends(base, ".exe") ? arena_copy(reading->arena, base, path_stem(base).length) : base;
}

static const char *in_directory(const struct reading *reading, const char *path)
{
    return path_tidy(reading->arena, path_join(reading->arena, reading->command->directory, path));
}

static bool is_source(const struct reading *reading, const char *word)
{
    return text_ends(word, reading->source_base) &&
           text_same(in_directory(reading, as_path(reading, word)),
                     in_directory(reading, reading->command->source));
}

static const char *after(const char *word, const char *prefix)
{
    return text_starts(word, prefix) ? word + strlen(prefix) : NULL;
}

/* These return how many words to leave out of the flags. `next` is NULL after the last word. */

static size_t read_trace_option(struct reading *reading, const char *option)
{
    const char *rest = after(option, "-ftime-trace");
    if (!rest)
        return 0;
    reading->command->has_time_trace |= !*rest || *rest == '=';
    if (*rest == '=' && rest[1])
        reading->trace_option = as_path(reading, rest + 1);
    return 1;
}

static size_t read_output_option(struct reading *reading, const char *joined, const char *next)
{
    if (*joined || next)
        reading->command->output = as_path(reading, *joined ? joined : next);
    return *joined ? 1 : 2;
}

static size_t read_dependency_option(struct reading *reading, const char *option)
{
    reading->makes_no_object |= text_is_any(option, ANY_OF("-M", "-MM"));
    if (option[2] && strchr("FTQJ", option[2]))
        return option[3] ? 1 : 2;
    return text_is_any(option, ANY_OF("-MD", "-MMD", "-MP")) ? 1 : 0;
}

static size_t read_option(struct reading *reading, const char *option, const char *next)
{
    switch (option[1]) {
    case 'o':
        return text_starts(option, "-objc") || text_starts(option, "-openmp")
                   ? 0
                   : read_output_option(reading, option + 2, next);
    case 'M':
        return read_dependency_option(reading, option);
    case 'W':
        return text_starts(option, "-Wp,-M") ? 1 : 0;
    case 'X':
        return next && text_same(option, "-Xclang") ? 2 * read_trace_option(reading, next) : 0;
    case 'm':
        return next && text_same(option, "-mllvm") && text_starts(next, "-time-trace") ? 2 : 0;
    case 'D':
    case 'I':
        return 0;
    default:
        if (text_starts(option, "-fproc-stat-report="))
            reading->command->stat_report = as_path(reading, strchr(option, '=') + 1);
        reading->is_cl |= text_same(option, "--driver-mode=cl");
        reading->names_language |= option[1] == 'x';
        reading->stops_at_object |= text_is_any(option, ANY_OF("-c", "-S", "--precompile"));
        reading->makes_no_object |= text_is_any(option, ANY_OF("-E", "-fsyntax-only"));
        return read_trace_option(reading, option);
    }
}

/* These begin with either `/` or `-`, which `name` is without. /MD and /MT choose a runtime library. */
static size_t read_cl_option(struct reading *reading, const char *name, const char *next)
{
    if (text_starts(name, "Fo"))
        return read_output_option(reading, name + (name[2] == ':' ? 3 : 2), next);
    if (text_starts(name, "showIncludes") || text_starts(name, "clang:-M"))
        return 1;
    if (text_starts(name, "clang:-"))
        return read_option(reading, after(name, "clang:"), NULL) ? 1 : 0;
    reading->stops_at_object |= text_same(name, "c");
    return *name == 'M' || name[-1] == '/' ? 0 : read_option(reading, name - 1, next);
}

static size_t read_word(struct reading *reading, const char *word, const char *next)
{
    if (*word == '-' ? text_same(word, CCACHE_SKIP) : is_source(reading, word))
        return 1;
    if (reading->is_cl && (*word == '-' || *word == '/'))
        return read_cl_option(reading, word + 1, next);
    return *word == '-' ? read_option(reading, word, next) : 0;
}

/* Returns the position of the compiler. */
static size_t read_programs(struct reading *reading)
{
    const struct strings *words = &reading->command->arguments;
    for (size_t i = 0; i < words->count; i++) {
        const char *name = program_name(reading, words->items[i]);
        if (!text_is_any(name, ANY_OF("ccache", "sccache", "buildcache", "distcc", "icecc"))) {
            /* A link in such a folder runs the cache under the compiler's name. */
            if (!reading->command->launcher && strstr(words->items[i], "ccache/"))
                reading->command->launcher = command_line_find_cache(words->items[i]);
            reading->is_cl = text_same(name, "cl") || text_starts(name, "clang-cl");
            reading->makes_no_object = text_starts(name, "clang-scan-deps");
            return i;
        }
        if (!reading->command->launcher)
            reading->command->launcher = name;
    }
    return words->count;
}

static void read_words(struct reading *reading)
{
    const struct strings *words = &reading->command->arguments;
    struct buffer flags = {0};
    for (size_t i = read_programs(reading); i < words->count;) {
        reading->command->has_bare_flag |= text_same(words->items[i], "-ftime-trace") && i > 0 &&
                                           !text_is_any(words->items[i - 1], ANY_OF("-Xclang", CCACHE_SKIP));
        const size_t left_out =
            read_word(reading, words->items[i], i + 1 < words->count ? words->items[i + 1] : NULL);
        if (!left_out) {
            buffer_add(&flags, " ", flags.count ? 1 : 0);
            buffer_add_text(&flags, words->items[i]);
            VECTOR_PUSH(&reading->command->flag_words, words->items[i]);
        }
        i += left_out ? left_out : 1;
    }
    arena_adopt(reading->arena, (void *)reading->command->flag_words.items);
    reading->command->flags = arena_adopt(reading->arena, buffer_text(&flags));
}

static const char *with_extension(struct arena *arena, const char *path, const char *extension)
{
    return arena_format(arena, "%.*s%s", (int)path_stem(path).length, path, extension);
}

static const char *find_trace(const struct reading *reading)
{
    struct arena *arena = reading->arena;
    const char *output = reading->command->output;
    const char *named = reading->trace_option;
    if (named && !text_ends(named, "/") && !file_is_directory(in_directory(reading, named)))
        return named;
    if (named)
        return path_join(arena, named, with_extension(arena, path_base(output), ".json"));
    if (reading->stops_at_object)
        return with_extension(arena, output, ".json");
    return arena_format(arena, "%s-%s", output, with_extension(arena, reading->source_base, ".json"));
}

static bool is_c_family(const char *path)
{
    return text_ends_any(path, ANY_OF(".cpp", ".cc", ".c", ".cxx", ".c++", ".cp", ".C", ".CC", ".CPP", ".m",
                                      ".mm", ".M", ".cu", ".hip", ".cppm", ".ccm", ".cxxm", ".c++m", ".ixx",
                                      ".i", ".ii", ".h", ".hh", ".hpp", ".hxx", ".h++", ".H"));
}

bool command_line_interpret(struct compile_command *command, bool is_windows, struct arena *arena)
{
    struct reading reading = {.command = command, .arena = arena, .is_windows = is_windows};
    command->directory = as_path(&reading, command->directory);
    command->source = as_path(&reading, command->source);
    command->output = as_path(&reading, command->output);
    reading.source_base = path_base(command->source);
    read_words(&reading);

    if (reading.stops_at_object && (!command->output || text_ends(command->output, "/")))
        command->output =
            path_join(arena, command->output ? command->output : "",
                      with_extension(arena, reading.source_base, reading.is_cl ? ".obj" : ".o"));
    if (!command->output || !*command->flags || reading.makes_no_object)
        return false;
    reading.stops_at_object |= text_ends_any(command->output, ANY_OF(".o", ".obj"));
    command->trace = find_trace(&reading);
    return (is_c_family(command->source) || (reading.names_language && reading.stops_at_object)) &&
           (reading.stops_at_object || command->has_time_trace ||
            text_ends_any(command->output, ANY_OF(".pch", ".gch")));
}
