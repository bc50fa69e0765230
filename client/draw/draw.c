#include "draw/draw.h"

#include "draw/paragraph.h"
#include "draw/visible.h"

enum format format_of(const struct request *request)
{
    const char *name = request->options[OPTION_FORMAT];
    if (request->options[OPTION_JSON] || text_same(name, "json"))
        return FORMAT_JSON;
    if (text_same(name, "csv"))
        return FORMAT_CSV;
    if (text_same(name, "sarif"))
        return FORMAT_SARIF;
    if (text_same(name, "gnu"))
        return FORMAT_GNU;
    return text_same(name, "md") ? FORMAT_MARKDOWN : FORMAT_TABLE;
}

static void put_remark(const struct canvas *canvas, const char *lead, const char *text)
{
    canvas_put_styled(canvas, STYLE_DIM, lead);
    draw_paragraph(canvas, strlen(lead), text);
}

void draw_remarks(const struct canvas *canvas, const struct reply *reply)
{
    for (size_t i = 0; i < reply->blocks.count; i++) {
        const struct block *block = &reply->blocks.items[i];
        if (block->kind == BLOCK_NOTE || block->kind == BLOCK_HINT)
            put_remark(canvas, block->kind == BLOCK_NOTE ? "note: " : "hint: ", block->text);
    }
}

void draw_reply(FILE *stream, const struct reply *reply, enum format format)
{
    static void (*const drawers[])(const struct canvas *, const struct reply *) = {
        [FORMAT_TABLE] = draw_text,        [FORMAT_JSON] = draw_json,   [FORMAT_CSV] = draw_csv,
        [FORMAT_MARKDOWN] = draw_markdown, [FORMAT_SARIF] = draw_sarif, [FORMAT_GNU] = draw_gnu};
    const struct canvas results = canvas_of(stream);
    const struct canvas remarks = canvas_of(stderr);
    drawers[format](&results, reply);
    (void)fflush(stream); /* Keeps the order if both streams go to one place. */
    draw_remarks(&remarks, reply);
}

void draw_error(const char *kind, const struct error *err)
{
    struct arena arena = {0};
    const struct canvas canvas = canvas_of(stderr);
    canvas_format(&canvas, "buildtally: %s%s\n", kind, visible_line(&arena, err->message));
    if (err->hint[0])
        put_remark(&canvas, "hint: ", err->hint);
    arena_release(&arena);
}
