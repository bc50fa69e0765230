#include "formats/command/replay.h"

#include "formats/command/command_line.h"
#include "formats/command/compiler_call.h"
#include "formats/command/compiler_options.h"
#include "formats/command/response_file.h"
#include "model/language.h"

#define OVERRIDE "CCC_OVERRIDE_OPTIONS"

/* The value that the command gives a variable, or NULL. */
static const char *variable_of(const struct compile_command *command, const char *name)
{
    for (size_t i = command->environment.count; i-- > 0;) {
        const char *change = command->environment.items[i];
        if (text_starts(change, name) && strchr("=", change[strlen(name)]))
            return change[strlen(name)] ? change + strlen(name) + 1 : NULL;
    }
    return NULL;
}

static bool check_compiler(const struct compile_command *command, struct arena *arena, struct error *err)
{
    const char *compiler = command->arguments.items[0];
    if (command->problem)
        return error_set(err, ERROR_BAD_INPUT, "it %s", command->problem);
    if (compiler_kind_of(compiler, arena) == COMPILER_CL)
        return error_set(err, ERROR_BAD_INPUT, "'%s' takes MSVC's options, which are not supported",
                         compiler);
    return strchr(compiler, '/') || !variable_of(command, "PATH") ||
           error_set(err, ERROR_BAD_INPUT, "it sets PATH, so '%s' may be another program", compiler);
}

/* Clang's driver edits its own options as this variable says. */
static bool add_overrides(const struct compile_command *command, struct strings *words, struct arena *arena,
                          struct error *err)
{
    char *edits = arena_string(arena, variable_of(command, OVERRIDE));
    struct strings all = {0};
    bool ok = true;
    for (size_t i = 0; i < words->count; i++)
        VECTOR_PUSH(&all, words->items[i]);
    for (edits = edits && *edits == '#' ? edits + 1 : edits; ok && edits;) {
        const char *edit = strsep(&edits, " ");
        if (*edit == '+')
            VECTOR_PUSH(&all, edit + 1);
        else if (*edit)
            ok = error_set(err, ERROR_BAD_INPUT, "it rewrites its options with '%s' in " OVERRIDE, edit);
    }
    arena_adopt(arena, (void *)all.items);
    *words = all;
    return ok;
}

/* How many words an option has where it is handed straight to a part of the compiler. */
static size_t forwarded_length(const char *option)
{
    const char *pair[] = {option, ""};
    return text_is_any(option, ANY_OF("-MD", "-MMD"))
               ? 2
               : compiler_option_length(&(struct strings){.items = pair, .count = COUNT_OF(pair)}, 0);
}

struct filter {
    struct strings kept;
    bool drops_next_forwarded; /* It is the value of a forwarded option that was dropped. */
    size_t inputs, sources;
    struct arena *arena;
};

static bool keeps_forwarded(struct filter *filter, const char *word)
{
    const bool is_value = filter->drops_next_forwarded;
    const bool is_dropped = is_value || compiler_option_has_side_effect(word);
    filter->drops_next_forwarded = is_dropped && !is_value && forwarded_length(word) == 2;
    return !is_dropped;
}

/* -Wp,A,B hands A and B to the preprocessor. */
static void filter_preprocessor_list(struct filter *filter, const char *list)
{
    for (char *rest = arena_string(filter->arena, list); rest;) {
        const char *word = strsep(&rest, ",");
        if (keeps_forwarded(filter, word))
            VECTOR_PUSH(&filter->kept, arena_format(filter->arena, "-Wp,%s", word));
    }
    filter->drops_next_forwarded = false;
}

static bool keeps_option(struct filter *filter, const char *option, const char *value)
{
    if (value && compiler_option_forwards(option))
        return keeps_forwarded(filter, value);
    if (text_starts(option, "-Xclang="))
        return keeps_forwarded(filter, strchr(option, '=') + 1);
    filter->inputs += *option != '-';
    filter->sources += *option != '-' && language_is_compiler_input(option);
    return !compiler_option_has_side_effect(option) && !text_is_any(option, ANY_OF("--", "--ccache-skip"));
}

static void filter_words(struct filter *filter, const struct strings *words)
{
    for (size_t i = 1, length = 0; i < words->count; i += length) {
        const char *option = words->items[i];
        length = compiler_option_length(words, i);
        if (text_starts(option, "-Wp,"))
            filter_preprocessor_list(filter, option + strlen("-Wp,"));
        else if (keeps_option(filter, option, length > 1 ? words->items[i + 1] : NULL))
            for (size_t j = 0; j < length; j++)
                VECTOR_PUSH(&filter->kept, words->items[i + j]);
    }
}

bool replay_arguments(const struct compile_command *command, struct strings *arguments, struct arena *arena,
                      struct error *err)
{
    struct strings words = command->arguments;
    struct filter filter = {.arena = arena};
    if (!check_compiler(command, arena, err) ||
        !response_files_expand(&words, command->directory, arena, err) ||
        !add_overrides(command, &words, arena, err))
        return false;
    VECTOR_PUSH(&filter.kept, command->arguments.items[0]);
    filter_words(&filter, &words);
    arena_adopt(arena, (void *)filter.kept.items);
    *arguments = filter.kept;
    if (!filter.inputs)
        return error_set(err, ERROR_BAD_INPUT, "it names no source file");
    return filter.sources <= 1 || error_set(err, ERROR_BAD_INPUT, "it compiles more than one source");
}
