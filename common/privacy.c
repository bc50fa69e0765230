#include "buildtally/privacy.h"

#include "buildtally/file.h"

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

/* Where the value starts if `at` is NAME=, NAME(ARGUMENTS)= or MSVC's NAME#; else NULL. */
static const char *value_after_name(const char *at)
{
    const char *end = at;
    while (is_name_character(*end) || *end == '$')
        end++;
    if (end > at && *end == '(' && strchr(end, ')'))
        end = strchr(end, ')') + 1;
    return end > at && (*end == '=' || *end == '#') ? end + 1 : NULL;
}

/* An option may wrap another, as in -Wp,-DNAME=VALUE, --define-macro=NAME=VALUE and /clang:-DNAME=VALUE. */
static const char *find_value(const char *word)
{
    const char *end = strchrnul(word, ' ');
    for (const char *at = word; at < end; at++) {
        if (at > word && !strchr(",=:\"'", at[-1]))
            continue;
        const bool is_define = (*at == '-' || *at == '/') && at[1] == 'D';
        const char *value = value_after_name(at + (is_define ? strlen("-D") : 0));
        if (value && (is_define || at == word || text_starts(word, "--define")))
            return value;
    }
    return NULL;
}

/* Stored command lines have no quotes around their words, so a value with spaces lasts until the next option
 * outside a string literal. */
static const char *find_value_end(const char *value, bool has_msvc_options)
{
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

void privacy_add_word(struct buffer *line, const char *word)
{
    const bool has_msvc_options = *word == '/';
    const char *value = strchr(word, ' ') ? find_value(word) : NULL;
    for (const char *end; value && *(end = find_value_end(value, has_msvc_options)); value = end + 1) {
        buffer_format(line, "%.*s\\", (int)(end - word), word);
        word = end;
    }
    buffer_add_text(line, word);
}

static bool is_hidden(struct slice value)
{
    return value.length == strlen(HIDDEN_EXAMPLE) && slice_starts(value, HIDDEN_PREFIX);
}

const char *privacy_hide_values(const char *text, struct arena *arena)
{
    struct buffer out = {0};
    const char *rest = text;
    for (const char *at = text; *at; at += *at == ' ') {
        const char *start = find_value(at);
        at = start ? find_value_end(start, *at == '/') : strchrnul(at, ' ');
        const struct slice value = {start, start ? (size_t)(at - start) : 0};
        if (value.length && !is_hidden(value)) {
            buffer_add(&out, rest, (size_t)(start - rest));
            buffer_format(&out, HIDDEN_PREFIX "%04x>", (uint16_t)XXH3_64bits(value.bytes, value.length));
            rest = at;
        }
    }
    if (rest == text)
        return text;
    buffer_add_text(&out, rest);
    return arena_adopt(arena, buffer_text(&out));
}
