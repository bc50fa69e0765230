#include "buildtally/flags.h"

#include <ctype.h>

/* Where the value starts if `at` is NAME=, NAME(ARGUMENTS)= or MSVC's NAME#; else NULL. */
static const char *value_after_name(const char *at)
{
    const char *end = at;
    while (isalnum((uint8_t)*end) || *end == '_' || *end == '$' || (uint8_t)*end >= 0x80)
        end++;
    if (end > at && *end == '(' && strchr(end, ')'))
        end = strchr(end, ')') + 1;
    return end > at && (*end == '=' || *end == '#') ? end + 1 : NULL;
}

/* An option may wrap another, as in -Wp,-DNAME=VALUE, --define-macro=NAME=VALUE and /clang:-DNAME=VALUE. */
const char *flags_find_value(const char *word)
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

/* A quote and a space would end the word. So a quote that backslashes and a space follow gets one more
 * backslash, which is the only escape. */
static bool is_before_space(const char *quote)
{
    return *quote == '\'' && quote[1 + strspn(quote + 1, "\\")] == ' ';
}

void flags_add_word(struct buffer *line, const char *word, bool is_operand)
{
    if (!is_operand && *word && *word != '\'' && !strchr(word, ' ') && !flags_find_value(word)) {
        buffer_add_text(line, " ");
        buffer_add_text(line, word);
        return;
    }
    buffer_add_text(line, " '");
    for (const char *at = word; *at; at++) {
        VECTOR_PUSH(line, *at);
        if (is_before_space(at))
            VECTOR_PUSH(line, '\\');
    }
    buffer_add_text(line, "'");
}

const char *flags_word_end(const char *at, bool *is_quoted)
{
    const char *quote = *at == '\'' ? strchr(at + 1, '\'') : NULL;
    while (quote && quote[1] && quote[1] != ' ')
        quote = strchr(quote + 1, '\'');
    *is_quoted = quote != NULL;
    return quote ? quote + 1 : strchrnul(at, ' ');
}

static const char *unquote(const char *start, const char *end, struct arena *arena)
{
    char *word = arena_copy(arena, start + 1, (size_t)(end - start) - 2);
    char *out = word;
    for (const char *at = word; *at; at++) {
        const bool is_escaped = is_before_space(at);
        *out++ = *at;
        at += is_escaped;
    }
    *out = '\0';
    return word;
}

struct flags flags_split(const char *line, struct arena *arena)
{
    struct flags words = {0};
    for (const char *at = line, *end = NULL; at; at = *end ? end + 1 : NULL) {
        bool is_quoted = false;
        end = flags_word_end(at, &is_quoted);
        VECTOR_PUSH(&words, (struct flag){is_quoted ? unquote(at, end, arena)
                                                    : arena_copy(arena, at, (size_t)(end - at)),
                                          is_quoted});
    }
    arena_adopt(arena, words.items);
    return words;
}

const char *flags_without_quotes(const char *line, struct arena *arena)
{
    if (!strchr(line, '\''))
        return line;
    const struct flags words = flags_split(line, arena);
    struct buffer out = {0};
    for (size_t i = 0; i < words.count; i++)
        buffer_format(&out, "%s%s", i ? " " : "", words.items[i].text);
    return arena_adopt(arena, buffer_text(&out));
}

bool flags_have_unquoted_value(const char *line)
{
    for (const char *at = line; *at; at += *at == ' ') {
        bool is_quoted = false;
        const char *end = flags_word_end(at, &is_quoted);
        if (!is_quoted && flags_find_value(at))
            return true;
        at = end;
    }
    return false;
}
