#include "formats/tokens.h"

#include <ctype.h>

struct tokens tokens_begin(const char *text)
{
    return (struct tokens){.text = text, .at = text_skip_bom(text), .line = 1, .is_line_start = true};
}

static bool is_word_byte(char byte)
{
    return (uint8_t)((byte | ('a' - 'A')) - 'a') <= 'z' - 'a' || (uint8_t)(byte - '0') <= 9 || byte == '_';
}

int64_t tokens_count_newlines(const char *at, const char *end)
{
    int64_t count = 0;
    for (; at < end; at++)
        count += *at == '\n';
    return count;
}

/* The end of the first `mark` in `text`, or of the text. */
static const char *end_of(const char *text, const char *mark)
{
    for (; *(text = strchrnul(text, *mark)); text++)
        if (text_starts(text, mark))
            return text + strlen(mark);
    return text;
}

/* One that is not closed, as in the text of an #error, ends with its line. */
static const char *end_of_quoted(const char *start)
{
    const char *at = start + 1;
    while (*at && *at != *start && *at != '\n')
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return at + (*at == *start);
}

/* `start` is at the quote of R"tag(...)tag". */
static const char *end_of_raw_string(const char *start)
{
    enum { LONGEST_TAG = 16 };
    char mark[LONGEST_TAG + sizeof ")\""] = ")";
    size_t length = 0;
    while (length < LONGEST_TAG && !strchr("(\"\n", start[1 + length]))
        length++;
    if (start[1 + length] != '(')
        return end_of_quoted(start);
    memcpy(mark + 1, start + 1, length);
    mark[1 + length] = '"';
    return end_of(start, mark);
}

/* A backslash at the end of the line continues it. */
static const char *end_of_line_comment(const char *start)
{
    const char *end = strchrnul(start, '\n');
    while (*end && end[end[-1] == '\r' ? -2 : -1] == '\\')
        end = strchrnul(end + 1, '\n');
    return end;
}

/* The name or number that ends just before `at`. */
static struct slice word_before(const char *text, const char *at)
{
    const char *start = at;
    while (start > text && is_word_byte(start[-1]))
        start--;
    return (struct slice){start, (size_t)(at - start)};
}

static bool is_raw_prefix(struct slice word)
{
    return slice_is(word, "R") || slice_is(word, "u8R") ||
           (word.length == 2 && word.bytes[1] == 'R' && strchr("LuU", word.bytes[0]));
}

/* As in 1'000 and 0xff'ff'ff. The only words before a character literal are its prefixes, and keywords. */
static bool is_digit_separator(const char *text, const char *at)
{
    const struct slice word = word_before(text, at);
    return word.length && isxdigit((unsigned char)at[1]) &&
           (isdigit((unsigned char)*word.bytes) || (word.bytes > text && word.bytes[-1] == '\''));
}

const char *tokens_skip_gap(const char *text, const char *at)
{
    if (at[0] == '/' && at[1] == '*')
        return end_of(at + 2, "*/");
    if (at[0] == '/' && at[1] == '/')
        return end_of_line_comment(at);
    if (at[0] == '\\' && (at[1] == '\n' || text_starts(at + 1, "\r\n")))
        return strchr(at, '\n') + 1;
    if (*at == '"')
        return is_raw_prefix(word_before(text, at)) ? end_of_raw_string(at) : end_of_quoted(at);
    return *at == '\'' && !is_digit_separator(text, at) ? end_of_quoted(at) : at;
}

static bool is_blank(char byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static bool may_begin_gap(char byte)
{
    return byte == '/' || byte == '"' || byte == '\'' || byte == '\\';
}

static void skip_gaps(struct tokens *tokens)
{
    for (const char *at = tokens->at;; at++) {
        if (*at == '\n') {
            tokens->line++;
            tokens->is_line_start = true;
            tokens->is_in_directive = false;
        } else if (*at == '#' && tokens->is_line_start) {
            tokens->is_line_start = false;
            tokens->is_in_directive = true;
            tokens->directive = (struct slice){0};
        } else if (!is_blank(*at)) {
            const char *end = may_begin_gap(*at) ? tokens_skip_gap(tokens->text, at) : at;
            tokens->at = end;
            if (end == at)
                return;
            tokens->line += (uint32_t)tokens_count_newlines(at, end);
            at = end - 1;
        }
    }
}

static size_t word_length(const char *at)
{
    const bool is_number = *at >= '0' && *at <= '9';
    size_t length = 0;
    while (is_word_byte(at[length]) || (is_number && at[length] == '\''))
        length++;
    return length;
}

bool tokens_next(struct tokens *tokens, struct token *token)
{
    skip_gaps(tokens);
    if (!*tokens->at)
        return false;
    const size_t length = word_length(tokens->at);
    *token = (struct token){{tokens->at, length ? length : 1}, length > 0, tokens->line, {"", 0}, 0};
    if (tokens->is_in_directive) {
        tokens->position = tokens->directive.length ? tokens->position + 1 : 0;
        tokens->directive = tokens->position ? tokens->directive : token->text;
        token->directive = tokens->directive;
        token->position = tokens->position;
    }
    tokens->at += token->text.length;
    tokens->is_line_start = false;
    return true;
}
