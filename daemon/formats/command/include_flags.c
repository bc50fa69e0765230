#include "formats/command/include_flags.h"

#include "buildtally/file.h"
#include "buildtally/flags.h"

struct reader {
    struct flags words;
    size_t next;
    struct arena *arena;
};

static bool starts_option(struct flag word)
{
    return word.is_quoted || (*word.text && strchr("-@/", *word.text) && word.text[1]);
}

/* An option with the value that follows it, if any; NULL at the end. Format 1 stored no quotes, so there a
 * word that is no option also continues the path before it, as `headers` does in `-I my headers`. */
static const char *take_option(struct reader *reader)
{
    const struct flags *words = &reader->words;
    if (reader->next == words->count)
        return NULL;
    const struct flag first = words->items[reader->next++];
    const char *option = first.text;
    while (!first.is_quoted && reader->next < words->count && !starts_option(words->items[reader->next]))
        option = arena_format(reader->arena, "%s %s", option, words->items[reader->next++].text);
    return option;
}

/* What follows `name` in the option, or else the next word. NULL for another option. */
static const char *value_of(const char *option, const char *name, struct reader *reader)
{
    if (!text_starts(option, name))
        return NULL;
    const char *value = option + strlen(name);
    return *value ? value + (*value == ' ' || *value == '=') : take_option(reader);
}

static void read_option(struct include_flags *flags, struct strings *system, const char *option,
                        struct reader *reader)
{
    const struct {
        const char *name;
        struct strings *list;
    } lists[] = {{"-I", &flags->searched},      {"/I", &flags->searched},
                 {"-isystem", system},          {"-imsvc", system},
                 {"-iquote", &flags->quoted},   {"-include", &flags->forced},
                 {"--include", &flags->forced}, {"-imacros", &flags->forced},
                 {"/FI", &flags->forced}};
    const char *value = value_of(option, "-include-pch", reader);
    flags->makes_pch |=
        text_same(option, "-emit-pch") || (text_starts(option, "-x") && text_ends(option, "-header"));
    flags->uses_pch |= value != NULL;
    if (value) /* It is mostly named after its header. */
        VECTOR_PUSH(&flags->forced, arena_copy(reader->arena, value, path_stem(value).length));
    for (size_t i = 0; !value && i < COUNT_OF(lists); i++)
        if ((value = value_of(option, lists[i].name, reader)))
            VECTOR_PUSH(lists[i].list, value);
}

struct include_flags include_flags_read(const char *flags, struct arena *arena)
{
    struct include_flags found = {0};
    struct strings system = {0};
    struct reader reader = {flags_split(text_replace_all(flags, "-Xclang ", "", arena), arena),
                            .arena = arena};
    for (const char *option; (option = take_option(&reader));)
        read_option(&found, &system, option, &reader);
    for (size_t i = 0; i < system.count; i++)
        VECTOR_PUSH(&found.searched, system.items[i]);
    free((void *)system.items);
    arena_adopt(arena, (void *)found.quoted.items);
    arena_adopt(arena, (void *)found.searched.items);
    arena_adopt(arena, (void *)found.forced.items);
    return found;
}
