#include "formats/command/shell.h"

#define DIGITS "0123456789"

struct parser {
    const char *at;
    char *out; /* Where the next word goes. No word grows by being unquoted. */
    struct arena *arena;
    struct shell_script script;
    struct shell_command command;
    uint32_t depth;
    uint32_t plain_parentheses; /* Open within the command, as in a database's unquoted -DF(x)=x. */
    bool expands;               /* Of the word being read. */
};

static void complain(struct parser *parser, const char *problem)
{
    parser->script.problem = parser->script.problem ? parser->script.problem : problem;
}

static void copy(struct parser *parser, size_t length)
{
    parser->out = mempcpy(parser->out, parser->at, length);
    parser->at += length;
}

/* The length of the `...`, $(...) or ${...} at `at`, which may hold blanks and operators; else 1. */
static size_t substitution_length(const char *at)
{
    if (*at == '`') {
        const size_t inside = strcspn(at + 1, "`");
        return 1 + inside + (at[1 + inside] != '\0');
    }
    size_t length = 1;
    for (size_t open = 0; at[length] && (open || (length == 1 && strchr("({", at[1]))); length++)
        open = open + (strchr("({", at[length]) != NULL) - (strchr(")}", at[length]) != NULL);
    return length;
}

static void take_substitution(struct parser *parser)
{
    /* A `$` that no name follows stands for itself. */
    parser->expands |= *parser->at == '`' || !strchr(" \t\n\"/.,=\\", parser->at[1]);
    copy(parser, substitution_length(parser->at));
}

static void take_escape(struct parser *parser, bool is_quoted)
{
    const char next = parser->at[1];
    if (next == '\n') {
        parser->at += 2;
        return;
    }
    parser->at += next && (!is_quoted || strchr("\"\\$`", next));
    copy(parser, 1);
}

static void take_quoted(struct parser *parser)
{
    const char quote = *parser->at++;
    for (;;) {
        copy(parser, strcspn(parser->at, quote == '"' ? "\"\\$`" : "'"));
        if (!*parser->at || *parser->at == quote)
            break;
        if (*parser->at == '\\')
            take_escape(parser, true);
        else
            take_substitution(parser);
    }
    if (*parser->at)
        parser->at++;
    else
        complain(parser, "has an unclosed quote");
}

/* Returns false at the end of the word. */
static bool take_special(struct parser *parser, const char *word)
{
    const char mark = *parser->at;
    if (!mark || strchr(" \t\r\n;&|<>", mark) || (mark == ')' && !parser->plain_parentheses))
        return false;
    if (mark == '\\') {
        take_escape(parser, false);
    } else if (mark == '"' || mark == '\'') {
        take_quoted(parser);
    } else if (mark == '$' || mark == '`') {
        take_substitution(parser);
    } else {
        parser->plain_parentheses = parser->plain_parentheses + (mark == '(') - (mark == ')');
        copy(parser, 1);
        /* A pattern that matches no file stays as it is, and no file is named like an option. */
        parser->expands |= strchr("*?[", mark) && *word != '-';
    }
    return true;
}

static const char *take_word(struct parser *parser)
{
    const char *word = parser->out;
    parser->expands = *parser->at == '~';
    do
        copy(parser, strcspn(parser->at, " \t\r\n;&|<>()\\\"'$`*?["));
    while (take_special(parser, word));
    *parser->out++ = '\0';
    return word;
}

static void add_word(struct parser *parser)
{
    const char *start = parser->at;
    const char *word = take_word(parser);
    VECTOR_PUSH(&parser->command.words, word);
    if (parser->expands && !parser->command.expansion)
        parser->command.expansion = arena_copy(parser->arena, start, (size_t)(parser->at - start));
}

static void skip_blanks(struct parser *parser)
{
    while (strspn(parser->at, " \t\r") || text_starts(parser->at, "\\\n"))
        parser->at += *parser->at == '\\' ? 2 : 1;
}

static void skip_redirection(struct parser *parser)
{
    parser->at += strspn(parser->at, DIGITS);
    if (text_starts(parser->at, "<<"))
        complain(parser, "has a here-document");
    parser->at += strspn(parser->at, "<>");
    parser->at += *parser->at == '&' || *parser->at == '|';
    skip_blanks(parser);
    (void)take_word(parser);
}

static void end_command(struct parser *parser)
{
    struct shell_command *command = &parser->command;
    parser->plain_parentheses = 0;
    if (!command->words.count)
        return;
    command->depth = parser->depth;
    arena_adopt(parser->arena, (void *)command->words.items);
    VECTOR_PUSH(&parser->script.commands, *command);
    *command = (struct shell_command){.kept_depth = parser->depth};
}

static void take_operator(struct parser *parser)
{
    const char mark = *parser->at++;
    const bool is_double = (mark == '&' || mark == '|') && *parser->at == mark;
    parser->at += is_double;
    parser->command.is_forked |= !is_double && (mark == '&' || mark == '|') && parser->command.words.count;
    end_command(parser);
    if (mark == '|') {
        parser->command.follows_failure = is_double;
        parser->command.is_forked = !is_double;
    } else if (mark == '(') {
        parser->depth++;
    } else if (mark == ')' && !parser->depth) {
        complain(parser, "has unbalanced parentheses");
    } else if (mark == ')' && --parser->depth < parser->command.kept_depth) {
        parser->command.kept_depth = parser->depth;
    }
}

static void take_token(struct parser *parser)
{
    const char mark = *parser->at;
    const char after_digits = parser->at[strspn(parser->at, DIGITS)];
    if (mark == '#')
        parser->at = strchrnul(parser->at, '\n');
    else if (after_digits == '<' || after_digits == '>')
        skip_redirection(parser);
    else if (strchr(";&|\n", mark) || (mark == '(' && !parser->command.words.count) ||
             (mark == ')' && !parser->plain_parentheses))
        take_operator(parser);
    else
        add_word(parser);
}

struct shell_script shell_parse(const char *line, struct arena *arena)
{
    struct parser parser = {.at = line, .out = arena_alloc(arena, strlen(line) + 1, 1), .arena = arena};
    for (skip_blanks(&parser); *parser.at; skip_blanks(&parser))
        take_token(&parser);
    end_command(&parser);
    if (parser.depth)
        complain(&parser, "has unbalanced parentheses");
    arena_adopt(arena, parser.script.commands.items);
    return parser.script;
}
