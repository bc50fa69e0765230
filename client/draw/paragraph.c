#include "draw/paragraph.h"

#include "draw/visible.h"

enum { WIDEST_PARAGRAPH = 100 };

size_t paragraph_span(const char *text)
{
    if (*text != '`')
        return 0;
    const size_t inside = strcspn(text + 1, "`\n");
    return inside && text[1 + inside] == '`' ? inside + 2 : 0;
}

/* The text up to the next space outside backticks. With colour, the backticks are dropped. */
static struct slice next_word(const struct canvas *canvas, const char *text, size_t *width)
{
    struct slice word = {text, 0};
    size_t hidden = 0;
    while (text[word.length] && text[word.length] != ' ') {
        const size_t span = paragraph_span(text + word.length);
        word.length += span ? span : 1;
        hidden += span && canvas->colour ? 2 : 0;
    }
    *width = visible_width(word) - hidden;
    return word;
}

static void put_word(const struct canvas *canvas, struct slice word)
{
    for (size_t at = 0; at < word.length;) {
        const size_t span = canvas->colour ? paragraph_span(word.bytes + at) : 0;
        if (span) {
            canvas_style(canvas, STYLE_ACCENT);
            canvas_put_slice(canvas, (struct slice){word.bytes + at + 1, span - 2});
            canvas_style(canvas, STYLE_PLAIN);
        } else {
            canvas_put_slice(canvas, (struct slice){word.bytes + at, 1});
        }
        at += span ? span : 1;
    }
}

static void put_line(const struct canvas *canvas, size_t column, const char *line)
{
    const size_t edge = canvas->width < WIDEST_PARAGRAPH ? canvas->width : WIDEST_PARAGRAPH;
    const size_t indent = column + strspn(line, " ");
    const size_t margin = indent < edge / 2 ? indent : 0;
    for (size_t spaces = strspn(line, " "); line[spaces]; spaces = strspn(line, " ")) {
        size_t width = 0;
        const struct slice word = next_word(canvas, line + spaces, &width);
        if (edge && column > margin && column + spaces + width > edge) {
            canvas_put(canvas, "\n");
            column = 0;
            spaces = margin;
        }
        canvas_repeat(canvas, " ", spaces);
        put_word(canvas, word);
        column += spaces + width;
        line = word.bytes + word.length;
    }
    canvas_put(canvas, "\n");
}

void draw_paragraph(const struct canvas *canvas, size_t column, const char *text)
{
    struct arena arena = {0};
    char *rest = arena_string(&arena, visible_lines(&arena, text));
    put_line(canvas, column, *rest ? text_next_line(&rest) : "");
    for (const char *line = text_next_line(&rest); line; line = text_next_line(&rest)) {
        canvas_repeat(canvas, " ", *line ? column : 0);
        put_line(canvas, column, line);
    }
    arena_release(&arena);
}
