#include "formats/command/command_line.h"

#include "buildtally/file.h"
#include "buildtally/flags.h"
#include "formats/command/compiler_call.h"
#include "formats/command/compiler_options.h"
#include "formats/command/response_file.h"
#include "model/language.h"

#define CCACHE_SKIP "--ccache-skip"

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

/* Our plugin does for GCC what -ftime-trace does. */
static size_t read_plugin_option(struct reading *reading, const char *option)
{
    const char *argument = after(option, "-fplugin-arg-buildtally-");
    const bool loads_plugin = text_starts(option, "-fplugin=") && text_ends(option, "buildtally.so");
    reading->command->has_time_trace |= loads_plugin;
    if (argument && after(argument, "trace="))
        reading->trace_option = after(argument, "trace=");
    return argument || loads_plugin;
}

static size_t read_trace_option(struct reading *reading, const char *option)
{
    const char *rest = after(option, "-ftime-trace");
    if (!rest)
        return read_plugin_option(reading, option);
    reading->command->has_time_trace |= !*rest || *rest == '=';
    if (*rest == '=' && rest[1])
        reading->trace_option = as_path(reading, rest + 1);
    else if (!*rest)
        reading->trace_option = NULL; /* The last of the two forms counts. */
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
        return compiler_option_is_output(option) ? read_output_option(reading, option + 2, next) : 0;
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
        if (text_same(option, "--output") || text_starts(option, "--output="))
            return read_output_option(reading, strchr(option, '=') ? strchr(option, '=') + 1 : "", next);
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

/* Returns the flags. */
static const char *read_words(struct reading *reading, const struct strings *words)
{
    struct buffer flags = {0};
    buffer_add_text(&flags, words->items[0]);
    for (size_t i = 1; i < words->count;) {
        reading->command->has_bare_flag |=
            text_same(words->items[i], "-ftime-trace") && !text_same(words->items[i - 1], CCACHE_SKIP);
        const size_t left_out =
            read_word(reading, words->items[i], i + 1 < words->count ? words->items[i + 1] : NULL);
        const size_t kept = left_out ? 0 : reading->is_cl ? 1 : compiler_option_length(words, i);
        for (size_t j = 0; j < kept; j++)
            flags_add_word(&flags, words->items[i + j], !j && language_is_compiler_input(words->items[i]));
        i += left_out + kept;
    }
    return arena_adopt(reading->arena, buffer_text(&flags));
}

/* A response file may name the output or the trace. Its words stay out of the flags, which would otherwise
 * change whenever ninja deletes it. */
static void read_response_files(struct reading *reading)
{
    struct strings words = reading->command->arguments;
    struct error ignored;
    bool names_file = false;
    for (size_t i = 1; i < words.count; i++)
        names_file |= response_file_is_named(words.items[i]);
    if (names_file && !reading->is_windows &&
        response_files_expand(&words, reading->command->directory, reading->arena, &ignored))
        (void)read_words(reading, &words);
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

bool command_line_interpret(struct compile_command *command, bool is_windows, struct arena *arena)
{
    struct reading reading = {.command = command, .arena = arena, .is_windows = is_windows};
    if (!command->arguments.count ||
        text_starts(program_name(command->arguments.items[0], arena), "clang-scan-deps"))
        return false;
    reading.is_cl = compiler_kind_of(command->arguments.items[0], arena) == COMPILER_CL;
    command->directory = as_path(&reading, command->directory);
    command->source = as_path(&reading, command->source);
    command->output = as_path(&reading, command->output);
    reading.source_base = path_base(command->source);
    command->flags = read_words(&reading, &command->arguments);
    read_response_files(&reading);
    /* ccache passes over a module interface in any case. */
    command->has_bare_flag &=
        !text_ends_any(command->source, ANY_OF(".cppm", ".ixx", ".ccm", ".cxxm", ".c++m"));

    if (reading.stops_at_object && (!command->output || text_ends(command->output, "/")))
        command->output =
            path_join(arena, command->output ? command->output : "",
                      with_extension(arena, reading.source_base, reading.is_cl ? ".obj" : ".o"));
    if (!command->output || !*command->flags || reading.makes_no_object)
        return false;
    reading.stops_at_object |= text_ends_any(command->output, ANY_OF(".o", ".obj"));
    command->trace = find_trace(&reading);
    command->also_links = !reading.stops_at_object && !text_ends_any(command->output, ANY_OF(".pch", ".gch"));
    return (language_is_compiler_input(command->source) ||
            (reading.names_language && reading.stops_at_object)) &&
           (reading.stops_at_object || command->has_time_trace ||
            text_ends_any(command->output, ANY_OF(".pch", ".gch")));
}
