/* The blocks of a reply as plain text. */
#include "buildtally/spelling.h"
#include "draw/cell.h"
#include "draw/draw.h"
#include "draw/paragraph.h"
#include "draw/table.h"
#include "draw/visible.h"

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
    const char *line = visible_line(arena, spelling_of(title, arena));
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
