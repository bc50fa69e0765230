#include "formats/command/call_outputs.h"

#include "buildtally/file.h"
#include "formats/command/command_line.h"
#include "formats/command/compiler_options.h"
#include "formats/command/response_file.h"
#include "model/language.h"

#define DEFAULT_PROGRAM "a.out"

struct words {
    struct strings sources;
    const char *output;
    const char *language; /* Of the latest -x, or NULL. */
    bool stops_before_link;
};

static void read_option(struct words *words, const char *option, const char *value)
{
    if (compiler_option_is_output(option) || text_same(option, "--output"))
        words->output = value ? value : option + strlen("-o");
    else if (text_starts(option, "--output="))
        words->output = option + strlen("--output=");
    else if (text_starts(option, "-x"))
        words->language = value ? value : option + strlen("-x");
    words->stops_before_link |= text_is_any(option, ANY_OF("-c", "-S", "-E", "--precompile"));
}

static bool is_source(const struct words *words, const char *input)
{
    if (words->language && !text_same(words->language, "none"))
        return !text_starts(words->language, "assembler");
    return language_is_compiler_input(input) || (words->stops_before_link && text_ends(input, ".pcm"));
}

static struct words read_words(const struct strings *arguments)
{
    struct words words = {.stops_before_link = strings_contain(arguments, "-c")};
    for (size_t i = 1, length = 0; i < arguments->count; i += length) {
        const char *word = arguments->items[i];
        length = compiler_option_length(arguments, i);
        if (*word == '-')
            read_option(&words, word, length > 1 ? arguments->items[i + 1] : NULL);
        else if (is_source(&words, word) && !strings_contain(&words.sources, word))
            VECTOR_PUSH(&words.sources, word);
    }
    return words;
}

static struct strings without_others(const struct strings *arguments, const struct strings *sources,
                                     const char *source, struct arena *arena)
{
    struct strings kept = {0};
    for (size_t i = 0; i < arguments->count; i++)
        if (text_same(arguments->items[i], source) || !strings_contain(sources, arguments->items[i]))
            VECTOR_PUSH(&kept, arguments->items[i]);
    arena_adopt(arena, (void *)kept.items);
    return kept;
}

bool call_outputs_compile(const char *directory, const char *source, struct strings arguments,
                          struct compile_command *command, struct arena *arena)
{
    *command = (struct compile_command){.directory = directory, .source = source, .arguments = arguments};
    /* Its result is only whether a compile database would list the call. */
    (void)command_line_interpret(command, false, arena);
    if (!command->output) {
        command->output =
            language_is_header(source) ? arena_format(arena, "%s.gch", source) : DEFAULT_PROGRAM;
        (void)command_line_interpret(command, false, arena);
    }
    return command->trace != NULL;
}

struct call_outputs call_outputs_of(const char *directory, struct strings arguments, struct arena *arena)
{
    struct call_outputs outputs = {0};
    struct strings expanded = arguments;
    struct error ignored;
    outputs.lacks_words = !response_files_expand(&expanded, directory, arena, &ignored);
    if (outputs.lacks_words)
        expanded = arguments;
    const struct words words = read_words(&expanded);
    for (size_t i = 0; i < words.sources.count; i++) {
        const char *source = words.sources.items[i];
        struct compile_command command;
        if (call_outputs_compile(directory, source, without_others(&arguments, &words.sources, source, arena),
                                 &command, arena))
            VECTOR_PUSH(&outputs.compiles, command);
    }
    if (!words.sources.count && !words.stops_before_link && !words.language)
        outputs.link = words.output || outputs.lacks_words ? words.output : DEFAULT_PROGRAM;
    free((void *)words.sources.items);
    arena_adopt(arena, outputs.compiles.items);
    return outputs;
}
