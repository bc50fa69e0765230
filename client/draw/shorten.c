#include "draw/shorten.h"

#include "buildtally/file.h"
#include "draw/visible.h"

#include <ctype.h>

/* What stands between a pair of brackets. */
struct group {
    size_t start, end; /* In bytes; `end` is 0 for a bracket that is never closed. */
    size_t column, width;
    size_t depth; /* How many groups of the same kind are open around it. */
    char bracket;
};

struct outline {
    VECTOR(struct group) groups; /* In the order in which they open. */
    VECTOR(size_t) open;
    size_t open_angles, open_parentheses;
    size_t width;
};

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_';
}

/* The length of a token at `at` whose brackets are not brackets, or 0. */
static size_t false_brackets(const char *name, const char *at)
{
    static const char *const symbols[] = {"<=>", "<<=", ">>=", "<<", ">>", "<=", ">=", "<", ">", "()"};
    if (at[0] == '-' && at[1] == '>')
        return 2;
    if (at[0] == '\'' && at[1] && strchr("<>()", at[1]) && at[2] == '\'')
        return 3;
    if (at[0] != 'o' || !text_starts(at, "operator") || (at > name && is_word_byte(at[-1])))
        return 0;
    const size_t keyword = strlen("operator");
    const char *symbol = at + keyword;
    if (text_starts(symbol, "<<") && is_word_byte(symbol[2]))
        return keyword + 1; /* operator< with template arguments. */
    for (size_t i = 0; i < COUNT_OF(symbols); i++)
        if (text_starts(symbol, symbols[i]))
            return keyword + strlen(symbols[i]);
    return 0;
}

static size_t *open_count(struct outline *outline, char bracket)
{
    return bracket == '<' ? &outline->open_angles : &outline->open_parentheses;
}

static void open_group(struct outline *outline, char bracket, size_t offset)
{
    const size_t depth = (*open_count(outline, bracket))++;
    const struct group group = {
        .start = offset + 1, .column = outline->width + 1, .depth = depth, .bracket = bracket};
    VECTOR_PUSH(&outline->open, outline->groups.count);
    VECTOR_PUSH(&outline->groups, group);
}

/* Inside parentheses an angle bracket may be a comparison, so it cannot close them, and `)` discards an
 * unclosed `<`. */
static void close_group(struct outline *outline, char bracket, size_t offset)
{
    while (outline->open.count && *open_count(outline, bracket)) {
        struct group *group = &outline->groups.items[outline->open.items[outline->open.count - 1]];
        if (bracket == '<' && group->bracket == '(')
            return;
        outline->open.count--;
        (*open_count(outline, group->bracket))--;
        if (group->bracket == bracket) {
            group->end = offset;
            group->width = outline->width - group->column;
            return;
        }
    }
}

static struct outline outline_of(const char *name)
{
    struct outline outline = {0};
    for (const char *at = name; *at;) {
        const size_t skipped = false_brackets(name, at);
        const struct glyph glyph = skipped ? (struct glyph){skipped, skipped} : visible_glyph(at);
        if (*at == '<' || *at == '(')
            open_group(&outline, *at, (size_t)(at - name));
        else if (*at == '>' || *at == ')')
            close_group(&outline, *at == '>' ? '<' : '(', (size_t)(at - name));
        outline.width += glyph.width;
        at += glyph.length;
    }
    free(outline.open.items);
    return outline;
}

/* The columns saved by emptying a group. A group that follows no name, such as "(anonymous namespace)", is
 * kept. */
static size_t saving(const char *name, const struct group *group, char bracket, size_t ellipsis_width)
{
    const bool follows_name = group->start > 1 && !strchr(" :<(", name[group->start - 2]);
    const bool follows_operator = group->start > 2 && bracket == '<';
    const bool saves = group->bracket == bracket && group->width > ellipsis_width;
    return saves && (follows_name || follows_operator) ? group->width - ellipsis_width : 0;
}

/* The deepest level at which emptying all groups makes the name fit, else the outermost. */
static size_t choose_depth(const char *name, const struct outline *outline, char bracket, struct limit limit)
{
    const size_t ellipsis_width = visible_width(slice_of(limit.ellipsis));
    size_t *saved = memory_zeroed(limit.width + 1, sizeof *saved);
    for (size_t i = 0; i < outline->groups.count; i++) {
        const struct group *group = &outline->groups.items[i];
        if (group->depth <= limit.width)
            saved[group->depth] += saving(name, group, bracket, ellipsis_width);
    }
    size_t depth = limit.width;
    while (depth > 0 && outline->width - saved[depth] > limit.width)
        depth--;
    free(saved);
    return depth;
}

static const char *empty_groups(struct arena *arena, const char *name, char bracket, struct limit limit)
{
    const size_t ellipsis_width = visible_width(slice_of(limit.ellipsis));
    const struct outline outline = outline_of(name);
    const size_t depth = choose_depth(name, &outline, bracket, limit);
    struct buffer out = {0};
    size_t copied = 0;
    for (size_t i = 0; i < outline.groups.count; i++) {
        const struct group *group = &outline.groups.items[i];
        if (group->depth == depth && saving(name, group, bracket, ellipsis_width)) {
            buffer_add(&out, name + copied, group->start - copied);
            buffer_add_text(&out, limit.ellipsis);
            copied = group->end;
        }
    }
    buffer_add_text(&out, name + copied);
    free(outline.groups.items);
    return arena_adopt(arena, buffer_text(&out));
}

/* The longest start of `text` that fits. */
static struct slice head_of(const char *text, size_t width)
{
    struct slice head = {text, 0};
    while (text[head.length]) {
        const struct glyph glyph = visible_glyph(text + head.length);
        if (glyph.width > width)
            break;
        width -= glyph.width;
        head.length += glyph.length;
    }
    return head;
}

/* The longest end of `text` that fits. */
static const char *tail_of(const char *text, size_t width)
{
    for (size_t left = visible_width(slice_of(text)); left > width;) {
        const struct glyph glyph = visible_glyph(text);
        left -= glyph.width;
        text += glyph.length;
    }
    return text;
}

/* Drops whole directories, and keeps more of the end than of the start. NULL when that is not enough. */
static const char *drop_directories(struct arena *arena, const char *path, size_t room, const char *ellipsis)
{
    const char *file = strrchr(path, '/');
    const size_t file_width = file ? visible_width(slice_of(file)) : SIZE_MAX;
    if (file_width > room)
        return NULL;
    struct slice head = head_of(path, (room - file_width) / 2);
    while (head.length && path[head.length - 1] != '/')
        head.length--;
    const char *tail = strchr(tail_of(path, room - visible_width(head)), '/');
    return arena_format(arena, "%.*s%s%s", (int)head.length, path, ellipsis, tail);
}

/* "a/x.h > b/y.h" becomes "x.h > y.h". Cutting its middle would make it look like one path. */
static const char *keep_files_of_chain(struct arena *arena, const char *chain)
{
    struct buffer out = {0};
    for (const char *next = NULL; (next = strstr(chain, " > ")); chain = next + strlen(" > "))
        buffer_format(&out, "%s > ", path_base(arena_copy(arena, chain, (size_t)(next - chain))));
    buffer_add_text(&out, out.count ? path_base(chain) : chain);
    return arena_adopt(arena, buffer_text(&out));
}

static bool fits(const char *text, struct limit limit)
{
    return !text[head_of(text, limit.width).length];
}

const char *shorten(struct arena *arena, const char *text, enum column_type type, struct limit limit)
{
    for (const char *bracket = "<("; type == COLUMN_NAME && *bracket && !fits(text, limit); bracket++)
        text = empty_groups(arena, text, *bracket, limit);
    if (type == COLUMN_PATH && !fits(text, limit))
        text = keep_files_of_chain(arena, text);
    if (fits(text, limit))
        return text;
    const size_t room = limit.width - visible_width(slice_of(limit.ellipsis));
    const bool keeps_end = type == COLUMN_NAME || type == COLUMN_PATH;
    const char *path = keeps_end ? drop_directories(arena, text, room, limit.ellipsis) : NULL;
    if (path)
        return path;
    const struct slice head = head_of(text, keeps_end ? room / 3 : room);
    return arena_format(arena, "%.*s%s%s", (int)head.length, text, limit.ellipsis,
                        keeps_end ? tail_of(text, room - visible_width(head)) : "");
}
