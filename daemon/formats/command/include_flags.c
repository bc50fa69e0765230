#include "formats/command/include_flags.h"

#include "buildtally/file.h"

/* Flags are stored without quotes, and without the source. So a word that is no option, response file or
 * absolute path continues the option before it, as `headers` does in `-I my headers`. */
static char *take_option(char **rest)
{
    char *option = *rest;
    char *end = strchr(option, ' ');
    while (end && !(end[1] && strchr("-@/", end[1]) && end[2] != ' '))
        end = strchr(end + 1, ' ');
    *rest = end ? end + 1 : NULL;
    if (end)
        *end = '\0';
    return option;
}

/* What follows `name` in the option, or else the next word. NULL for another option. */
static const char *value_of(const char *option, const char *name, char **rest)
{
    if (!text_starts(option, name))
        return NULL;
    const char *value = option + strlen(name);
    if (*value)
        return value + (*value == ' ' || *value == '=');
    return *rest ? take_option(rest) : NULL;
}

static void read_option(struct include_flags *flags, struct strings *system, const char *option, char **rest,
                        struct arena *arena)
{
    const struct {
        const char *name;
        struct strings *list;
    } lists[] = {{"-I", &flags->searched},      {"/I", &flags->searched},
                 {"-isystem", system},          {"-imsvc", system},
                 {"-iquote", &flags->quoted},   {"-include", &flags->forced},
                 {"--include", &flags->forced}, {"-imacros", &flags->forced},
                 {"/FI", &flags->forced}};
    const char *value = value_of(option, "-include-pch", rest);
    flags->makes_pch |=
        text_same(option, "-emit-pch") || (text_starts(option, "-x") && text_ends(option, "-header"));
    flags->uses_pch |= value != NULL;
    if (value) /* It is mostly named after its header. */
        VECTOR_PUSH(&flags->forced, arena_copy(arena, value, path_stem(value).length));
    for (size_t i = 0; !value && i < COUNT_OF(lists); i++)
        if ((value = value_of(option, lists[i].name, rest)))
            VECTOR_PUSH(lists[i].list, value);
}

struct include_flags include_flags_read(const char *flags, struct arena *arena)
{
    struct include_flags found = {0};
    struct strings system = {0};
    for (char *rest = arena_string(arena, text_replace_all(flags, "-Xclang ", "", arena)); rest;) {
        const char *option = take_option(&rest);
        read_option(&found, &system, option, &rest, arena);
    }
    for (size_t i = 0; i < system.count; i++)
        VECTOR_PUSH(&found.searched, system.items[i]);
    free((void *)system.items);
    arena_adopt(arena, (void *)found.quoted.items);
    arena_adopt(arena, (void *)found.searched.items);
    arena_adopt(arena, (void *)found.forced.items);
    return found;
}
