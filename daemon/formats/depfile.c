#include "formats/depfile.h"

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

static size_t continuation_length(const char *at)
{
    if (*at != '\\')
        return 0;
    return at[1] == '\n' ? 2 : text_starts(at + 1, "\r\n") ? 3 : 0;
}

static bool ends_word(const char *at)
{
    return !*at || *at == '\n' || is_blank(*at) || continuation_length(at);
}

static const char *skip_blanks(const char *at)
{
    while (is_blank(*at) || continuation_length(at))
        at += is_blank(*at) ? 1 : continuation_length(at);
    return at;
}

/* Backslashes are literal, as in a Windows path, except before a space, `#` or `:`. */
static const char *take_backslashes(const char *at, struct buffer *word)
{
    const size_t count = strspn(at, "\\");
    const char *next = at + count;
    if (*next == ' ' || *next == '\t') {
        buffer_add(word, at, count / 2);
        buffer_add(word, next, count % 2);
        return next + count % 2;
    }
    const bool is_escape = *next == '#' || (*next == ':' && !ends_word(next + 1));
    const bool is_continued = continuation_length(next - 1) > 0;
    buffer_add(word, at, is_escape || is_continued ? count - 1 : count);
    return is_continued ? next - 1 : next;
}

/* The colon of `C:/a.o` is part of the word; the one that ends the targets stands before a blank. */
static const char *take_word(const char *at, bool is_target, struct buffer *word)
{
    word->count = 0;
    while (!ends_word(at) && !(is_target && *at == ':' && ends_word(at + 1))) {
        if (*at == '\\') {
            at = take_backslashes(at, word);
        } else {
            at += at[0] == '$' && at[1] == '$';
            const size_t length = 1 + strcspn(at + 1, " \t\r\n\\$:");
            buffer_add(word, at, length);
            at += length;
        }
    }
    return skip_blanks(at);
}

bool depfile_parse(struct depfile *depfile, const char *text, struct arena *arena)
{
    *depfile = (struct depfile){0};
    struct buffer word = {0};
    bool is_target = true;
    text = text_skip_bom(text);
    const char *at = skip_blanks(text + strspn(text, " \t\r\n"));
    while (*at && *at != '\n') {
        at = take_word(at, is_target, &word);
        if (word.count && !is_target)
            VECTOR_PUSH(&depfile->inputs, arena_copy(arena, word.items, word.count));
        else if (word.count && !depfile->target)
            depfile->target = arena_copy(arena, word.items, word.count);
        if (is_target && *at == ':' && ends_word(at + 1)) {
            is_target = false;
            at = skip_blanks(at + 1);
        }
    }
    depfile->rest = at;
    free(word.items);
    arena_adopt(arena, (void *)depfile->inputs.items);
    return depfile->target && depfile->inputs.count;
}
