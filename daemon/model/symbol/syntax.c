#include "model/symbol/syntax.h"

enum { ENDS_IN_PARENTHESES = 1, ENDS_IN_ARGUMENTS = 2, ENDS_ANYWHERE = 3 };

/* The bytes that end a run of plain text. */
static const uint8_t stops[UINT8_MAX + 1] = {
    ['\0'] = ENDS_ANYWHERE,      ['('] = ENDS_ANYWHERE,     ['\''] = ENDS_ANYWHERE,    ['"'] = ENDS_ANYWHERE,
    [')'] = ENDS_IN_PARENTHESES, ['<'] = ENDS_IN_ARGUMENTS, ['>'] = ENDS_IN_ARGUMENTS,
};

static const char *skip_plain(const char *at, uint8_t where)
{
#pragma GCC unroll 4
    while (!(stops[(uint8_t)*at] & where))
        at++;
    return at;
}

bool syntax_is_label(const char *at)
{
    return (at[1] == 'a' && text_starts(at, "(anonymous")) || (at[1] == 'u' && text_starts(at, "(unnamed")) ||
           (at[1] == 'l' && (text_starts(at, "(lambda ") || text_starts(at, "(lambda)")));
}

const char *syntax_label_path(const char *at)
{
    if (!syntax_is_label(at))
        return NULL;
    for (at++; syntax_is_word_byte(*at) || *at == ' '; at++)
        if (*at == ' ' && text_starts(at, " at "))
            return at + strlen(" at ");
    return NULL;
}

static const char *skip_colon_and_number(const char *at)
{
    if (at[0] != ':' || at[1] < '0' || at[1] > '9')
        return NULL;
    return at + 1 + strspn(at + 1, "0123456789");
}

const char *syntax_skip_position(const char *at)
{
    at = skip_colon_and_number(at);
    return at ? skip_colon_and_number(at) : NULL;
}

/* A path can hold any bracket or quote, so only the position after it shows where its label ends. */
static const char *skip_label_path(const char *at)
{
    for (at = strchrnul(at, ':'); *at; at = strchrnul(at + 1, ':')) {
        const char *end = syntax_skip_position(at);
        if (end && *end == ')')
            return end;
    }
    return at;
}

static const char *skip_literal(const char *at)
{
    const char quote = *at++;
    while (*at && *at != quote)
        at += *at == '\\' && at[1] ? 2 : 1;
    return *at ? at + 1 : at;
}

const char *syntax_skip_parentheses(const char *at)
{
    for (size_t depth = 0; *at; at = skip_plain(at, ENDS_IN_PARENTHESES)) {
        if (*at == '(') {
            const char *path = syntax_label_path(at);
            at = path ? skip_label_path(path) : at + 1;
            depth++;
        } else if (*at != ')') {
            at = skip_literal(at);
        } else if (at++, --depth == 0) {
            break;
        }
    }
    return at;
}

/* Clang writes no space before template arguments, so `operator<<char>` is `operator<` of char. */
static bool is_shift(const char *at, bool is_in_arguments)
{
    if (*at == '>')
        return true;
    if (at[2] == '(')
        return !syntax_is_label(at + 2);
    return at[2] == '>' ? is_in_arguments : strchr("< ,)[", at[2]) != NULL;
}

const char *syntax_skip_operator(const char *at, bool is_in_arguments)
{
    static const char longest_first[][4] = {"()", "[]", "<=>", "<<=", ">>=", "->*", "->", "++",
                                            "--", "&&", "||",  "<=",  ">=",  "==",  "!=", "+=",
                                            "-=", "*=", "/=",  "%=",  "^=",  "&=",  "|=", "\"\""};
    for (size_t i = 0; i < COUNT_OF(longest_first); i++)
        if (*at == *longest_first[i] && text_starts(at, longest_first[i]))
            return at + strlen(longest_first[i]);
    if (!*at || !strchr("<>+-*/%^&|~!=,", *at))
        return at;
    const bool is_doubled = (*at == '<' || *at == '>') && at[1] == *at;
    return at + (is_doubled && is_shift(at, is_in_arguments) ? 2 : 1);
}

static bool follows_operator(const char *start, const char *at)
{
    const size_t length = strlen("operator");
    return at[-1] == 'r' && (size_t)(at - start) > length && memcmp(at - length, "operator", length) == 0 &&
           !syntax_is_word_byte(*(at - length - 1));
}

/* Clang writes no space after template arguments either: in `Less<&A::operator>>::f`, the last `>` is a
 * bracket. */
static const char *skip_operator_in_arguments(const char *at)
{
    const char *end = syntax_skip_operator(at, true);
    return end[-1] == '>' && (!*end || *end == ':') ? end - 1 : end;
}

/* The end of the operator that this angle bracket is a part of, or `at` if it really is a bracket. */
static const char *skip_false_bracket(const char *start, const char *at)
{
    if (follows_operator(start, at))
        return skip_operator_in_arguments(at);
    if (*at == '>')
        return at[-1] == '-' || at[1] == '=' ? at + 1 : at;
    if (at[1] == '<' || at[1] == '=')
        return at + 2;
    /* The demangler prints a comparison as `(a)<(b)`, and clang as `a < b`. */
    return (at[-1] == ')' && !follows_operator(start, at - 2 > start ? at - 2 : at)) || at[1] == ' ' ? at + 1
                                                                                                     : at;
}

const char *syntax_skip_arguments(const char *at)
{
    const char *start = at++;
    for (size_t depth = 1; depth && *(at = skip_plain(at, ENDS_IN_ARGUMENTS));) {
        if (*at == '<' || *at == '>') {
            const char *end = skip_false_bracket(start, at);
            if (end == at)
                depth = *end++ == '<' ? depth + 1 : depth - 1;
            at = end;
        } else {
            at = *at == '(' ? syntax_skip_parentheses(at) : skip_literal(at);
        }
    }
    return at;
}
