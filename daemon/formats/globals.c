#include "formats/globals.h"

static bool is(const struct token *token, const char *text)
{
    return token->text.length && slice_is(token->text, text);
}

static bool is_one_of(const struct token *token, const char *characters)
{
    return !token->is_word && token->text.length && strchr(characters, token->text.bytes[0]);
}

/* `struct name;` agrees with any definition, and namespaces may be opened again. */
static bool ends_type(const struct token *token, const struct token *after_name)
{
    const bool is_key = is(token, "struct") || is(token, "class") || is(token, "union");
    return (token->is_word || is_one_of(token, "*&")) && !is(token, "namespace") &&
           !(is_key && is(after_name, ";"));
}

static struct global declared_before(const struct global_finder *finder, const struct token *token)
{
    if (finder->braces || !finder->last.is_word)
        return (struct global){0};
    if (finder->parentheses == 1 && is(&finder->before_last, "(") && is(token, ","))
        return (struct global){finder->last.text, .is_macro_argument = true};
    if (!finder->parentheses && is_one_of(token, "(=;[{") && ends_type(&finder->before_last, token) &&
        !is(&finder->last, "const") && !is(&finder->last, "namespace") && !is(&finder->last, "extern") &&
        !is(&finder->last, "operator") && !slice_starts(finder->last.text, "__"))
        return (struct global){finder->last.text, is(token, "("), false};
    return (struct global){0};
}

struct global global_finder_add(struct global_finder *finder, const struct token *token)
{
    struct global global = {0};
    if (!token->is_word) {
        global = declared_before(finder, token);
        if (is(token, "{"))
            finder->braces +=
                finder->braces || !(is(&finder->last, "extern") || is(&finder->last, "namespace"));
        finder->braces -= is(token, "}") && finder->braces;
        finder->parentheses += is(token, "(") - (is(token, ")") && finder->parentheses);
    }
    finder->before_last = finder->last;
    finder->last = *token;
    return global;
}
