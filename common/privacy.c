#include "buildtally/privacy.h"

#include "buildtally/file.h"
#include "buildtally/flags.h"

#include <ctype.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define HIDDEN_PREFIX "<hidden:"
#define HIDDEN_EXAMPLE HIDDEN_PREFIX "3fa2>"

struct user_home privacy_find_home(struct environment environment, struct arena *arena)
{
    const char *set = environment_get(environment, "HOME");
    if (!set || set[0] != '/')
        return (struct user_home){0};
    const char *real = path_resolve(arena, set);
    set = path_tidy(arena, set);
    return real[1] ? (struct user_home){{real, text_same(set, real) ? NULL : set}} : (struct user_home){0};
}

static bool is_name_character(char character)
{
    return isalnum((uint8_t)character) || character == '_' || (uint8_t)character >= 0x80;
}

/* Whether a path starts at `at`: at the start of a word, or after an option such as -I. */
static bool starts_path(const char *text, const char *at)
{
    const char *word = at;
    while (word > text && (is_name_character(word[-1]) || strchr("-./", word[-1])))
        word--;
    return word == at || (*word == '-' && !memchr(word, '/', (size_t)(at - word)));
}

static bool ends_name(const char *at)
{
    return !is_name_character(at[*at == '.']) && *at != '-';
}

const char *privacy_replace_path(const char *text, const char *path, const char *mark, struct arena *arena)
{
    /* Build systems put whole paths inside those of objects. But /root is also a common name for a folder. */
    const bool is_distinctive = path && strchr(path + 1, '/');
    struct buffer out = {0};
    const char *rest = text;
    for (const char *at = text; path && (at = strstr(at, path)); at++) {
        if (at >= rest && ends_name(at + strlen(path)) && (is_distinctive || starts_path(text, at))) {
            buffer_add(&out, rest, (size_t)(at - rest));
            buffer_add_text(&out, mark);
            rest = at + strlen(path);
        }
    }
    if (rest == text)
        return text;
    buffer_add_text(&out, rest);
    return arena_adopt(arena, buffer_text(&out));
}

const char *privacy_hide_home(const char *text, struct user_home home, struct arena *arena)
{
    for (size_t i = 0; i < HOME_SPELLING_COUNT; i++)
        text = privacy_replace_path(text, home.spellings[i], "~", arena);
    return text;
}

static bool starts_hidden(const char *at)
{
    const size_t length = strlen(HIDDEN_EXAMPLE);
    return text_starts(at, HIDDEN_PREFIX) && strnlen(at, length) == length && at[length - 1] == '>';
}

/* A line on its way out. */
struct hiding {
    struct buffer out;
    const char *rest; /* What is not in `out` yet. */
};

static void hide(struct hiding *hiding, const char *start, const char *end)
{
    const size_t length = (size_t)(end - start);
    if (!length || (length == strlen(HIDDEN_EXAMPLE) && starts_hidden(start)))
        return;
    buffer_add(&hiding->out, hiding->rest, (size_t)(start - hiding->rest));
    buffer_format(&hiding->out, HIDDEN_PREFIX "%04x>", (uint16_t)XXH3_64bits(start, length));
    hiding->rest = end;
}

/* From `at` to `end` is what stands between a pair of quotes. */
static void hide_quoted(struct hiding *hiding, const char *at, const char *end)
{
    for (; at < end; at = strchrnul(at, ' '), at += *at == ' ') {
        const char *value = flags_find_value(at);
        if (value && value <= end) {
            hide(hiding, value, end);
            return;
        }
    }
}

/* With no quotes, a value most likely lasts until the next option outside a string literal. */
static const char *guess_value_end(const char *value, bool has_msvc_options)
{
    if (starts_hidden(value) && strchr(" ", value[strlen(HIDDEN_EXAMPLE)]))
        return value + strlen(HIDDEN_EXAMPLE);
    if (*value == ' ' && starts_hidden(value + 1))
        return value;
    bool is_in_string = false;
    const char *at = value;
    for (; *at; at++) {
        const char *name = *at == ' ' && at[1] == '-' ? at + 2 + (at[2] == '-') : "";
        if (!is_in_string && (isalpha((uint8_t)*name) || (has_msvc_options && text_starts(at, " /"))))
            break;
        is_in_string ^= *at == '"';
        at += *at == '\\' && at[1];
    }
    return at;
}

/* Whether the word tells nothing even if it is part of a value: a common option, or a path in the project. */
static bool is_harmless(const char *at)
{
    static const char *const common[] = {"-O0",
                                         "-O1",
                                         "-O2",
                                         "-O3",
                                         "-Os",
                                         "-Oz",
                                         "-Og",
                                         "-g",
                                         "-c",
                                         "-x",
                                         "c++",
                                         "c++-header",
                                         "-fPIC",
                                         "-fPIE",
                                         "-flto",
                                         "-pthread",
                                         "-Wall",
                                         "-DNDEBUG",
                                         "-Xclang",
                                         "-isystem",
                                         "-include",
                                         "-include-pch",
                                         "-emit-pch",
                                         "-Winvalid-pch",
                                         "-fpch-preprocess"};
    const struct slice word = {at, strcspn(at, " ")};
    const char *path = at + (text_starts(at, "-I") ? strlen("-I") : 0);
    for (size_t i = 0; i < COUNT_OF(common); i++)
        if (slice_is(word, common[i]))
            return true;
    return text_starts(path, "$SOURCE") || text_starts(path, "$BUILD") ||
           (text_starts(at, "-std=") && word.length <= strlen("-std=gnu++20"));
}

static bool is_definition(const char *at)
{
    return (*at == '-' || *at == '/') && at[1] == 'D' && flags_find_value(at);
}

/* `at` starts a word with a value and no quotes. Any later word may be part of that value, so all are hidden
 * but the harmless ones and the names of macros. */
static void hide_unquoted(struct hiding *hiding, const char *at)
{
    const char *doubtful = NULL; /* The first of the words that are yet to be hidden. */
    for (bool is_first = true; *at; at += *at == ' ', is_first = false) {
        const char *value = is_first || is_definition(at) ? flags_find_value(at) : NULL;
        const bool is_shown = value || is_harmless(at);
        if (is_shown && doubtful)
            hide(hiding, doubtful, at - 1);
        doubtful = is_shown ? NULL : doubtful ? doubtful : at;
        at = value ? guess_value_end(value, *at == '/') : strchrnul(at, ' ');
        if (value)
            hide(hiding, value, at);
    }
    if (doubtful)
        hide(hiding, doubtful, at);
}

const char *privacy_hide_values(const char *text, struct arena *arena)
{
    struct hiding hiding = {.rest = text};
    for (const char *at = text; *at; at += *at == ' ') {
        bool is_quoted = false;
        const char *end = flags_word_end(at, &is_quoted);
        if (!is_quoted && flags_find_value(at)) {
            hide_unquoted(&hiding, at);
            break;
        }
        if (is_quoted)
            hide_quoted(&hiding, at + 1, end - 1);
        at = end;
    }
    if (hiding.rest == text)
        return text;
    buffer_add_text(&hiding.out, hiding.rest);
    return arena_adopt(arena, buffer_text(&hiding.out));
}
