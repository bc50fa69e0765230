#include "draw/draw.h"

#include "draw/cell.h"
#include "draw/paragraph.h"
#include "draw/table.h"
#include "draw/visible.h"

enum format format_of(const struct request *request)
{
    const char *name = request->options[OPTION_FORMAT];
    if (request->options[OPTION_JSON] || text_same(name, "json"))
        return FORMAT_JSON;
    if (text_same(name, "csv"))
        return FORMAT_CSV;
    return text_same(name, "md") ? FORMAT_MARKDOWN : FORMAT_TABLE;
}

void draw_blocks(const struct canvas *canvas, const struct reply *reply,
                 void (*draw)(const struct canvas *, const struct block *, struct arena *))
{
    const char *separator = "";
    for (size_t i = 0; i < reply->blocks.count; i++) {
        const struct block *block = &reply->blocks.items[i];
        if (block->kind == BLOCK_NOTE || block->kind == BLOCK_HINT ||
            !(block->table ? table_is_drawn(block->table) : *block->text != '\0'))
            continue;
        struct arena arena = {0};
        canvas_put(canvas, separator);
        draw(canvas, block, &arena);
        arena_release(&arena);
        separator = "\n";
    }
}

static void put_title(const struct canvas *canvas, const char *title, struct arena *arena)
{
    const char *line = visible_line(arena, title);
    if (canvas->width && visible_width(slice_of(line)) > canvas->width) {
        draw_paragraph(canvas, 0, line);
        return;
    }
    canvas_put_styled(canvas, STYLE_BOLD, line);
    canvas_put(canvas, "\n");
}

static void put_code(const struct canvas *canvas, const char *code, struct arena *arena)
{
    char *rest = arena_string(arena, visible_lines(arena, code));
    for (const char *line = text_next_line(&rest); line; line = text_next_line(&rest))
        canvas_format(canvas, "%s%s\n", *line ? "    " : "", line);
}

static void put_block(const struct canvas *canvas, const struct block *block, struct arena *arena)
{
    if (block->table) {
        if (block->table->title)
            put_title(canvas, block->table->title, arena);
        draw_table(canvas, block->table);
    } else if (block->kind == BLOCK_TITLE) {
        put_title(canvas, block->text, arena);
    } else if (block->kind == BLOCK_CODE) {
        put_code(canvas, block->text, arena);
    } else {
        draw_paragraph(canvas, 0, block->text);
    }
}

void draw_text(const struct canvas *canvas, const struct reply *reply)
{
    draw_blocks(canvas, reply, put_block);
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
    static void (*const drawers[])(const struct canvas *,
                                   const struct reply *) = {[FORMAT_TABLE] = draw_text,
                                                            [FORMAT_JSON] = draw_json,
                                                            [FORMAT_CSV] = draw_csv,
                                                            [FORMAT_MARKDOWN] = draw_markdown};
    const struct canvas results = canvas_of(stream);
    const struct canvas remarks = canvas_of(stderr);
    drawers[format](&results, reply);
    (void)fflush(stream); /* Keeps the order where both streams meet. */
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
