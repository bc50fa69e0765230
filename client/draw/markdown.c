/* GitHub's Markdown, for a comment on a pull request. No text can become markup, a link or a mention, and
 * none holds the path of the user's home. */
#include "buildtally/privacy.h"
#include "buildtally/spelling.h"
#include "draw/cell.h"
#include "draw/draw.h"
#include "draw/paragraph.h"
#include "draw/shorten.h"
#include "draw/visible.h"

#include <ctype.h>

enum {
    LONGEST_NAME = 300,      /* GitHub refuses a comment of more than 65,536 characters. */
    LONGEST_SPAN_FENCE = 16, /* Parsers stop counting backticks somewhere. */
    SHORTEST_BLOCK_FENCE = 3,
    LONGEST_BLOCK_FENCE = 64,
};

static size_t longest_backtick_run(const char *text)
{
    size_t longest = 0;
    for (size_t run = 0; *text; text++) {
        run = *text == '`' ? run + 1 : 0;
        longest = run > longest ? run : longest;
    }
    return longest;
}

/* Whether `*at` means something in a line that starts at `line` with `digits` digits. */
static bool is_markup(const char *line, size_t digits, const char *at)
{
    const size_t offset = (size_t)(at - line);
    const bool starts_list =
        offset == digits && strchr(digits ? ".)" : "-+=", *at) && !isdigit((uint8_t)at[1]);
    const bool starts_link = text_starts(at, "://") || (offset >= 3 && text_starts(at - 3, "www."));
    return strchr("\\`*_[]<>|~&#$", *at) || starts_list || starts_link;
}

static void put_escaped(const struct canvas *canvas, struct slice text)
{
    const size_t digits = strspn(text.bytes, "0123456789");
    for (const char *at = text.bytes; at < text.bytes + text.length; at++) {
        canvas_put(canvas, is_markup(text.bytes, digits, at) ? "\\" : "");
        canvas_put_slice(canvas, (struct slice){at, 1});
        /* A backslash does not stop a mention or a reference to an issue, but a word joiner does. */
        if ((*at == '@' && isalpha((uint8_t)at[1])) || (*at == '#' && isdigit((uint8_t)at[1])))
            canvas_put(canvas, "&#8288;");
    }
}

static void put_span(const struct canvas *canvas, const char *text, bool in_table)
{
    const size_t fence = longest_backtick_run(text) + 1;
    /* Parsers disagree about whether a backslash before an escaped pipe ends the cell. */
    if (!*text || fence > LONGEST_SPAN_FENCE || (in_table && strstr(text, "\\|"))) {
        put_escaped(canvas, slice_of(text));
        return;
    }
    const char *padding = fence > 1 || *text == ' ' ? " " : "";
    canvas_repeat(canvas, "`", fence);
    canvas_put(canvas, padding);
    for (const char *at = text; *at; at++)
        canvas_put_slice(canvas, in_table && *at == '|' ? slice_of("\\|") : (struct slice){at, 1});
    canvas_put(canvas, padding);
    canvas_repeat(canvas, "`", fence);
}

static void put_prose(const struct canvas *canvas, const char *line, bool in_table, struct arena *arena)
{
    const char *pending = line + strspn(line, " \t");
    for (const char *at = pending; *at;) {
        /* Adjacent code spans would merge their backticks. */
        const size_t span = at > line && at[-1] == '`' ? 0 : paragraph_span(at);
        if (span) {
            put_escaped(canvas, (struct slice){pending, (size_t)(at - pending)});
            put_span(canvas, arena_copy(arena, at + 1, span - 2), in_table);
            pending = at + span;
        }
        at += span ? span : 1;
    }
    put_escaped(canvas, slice_of(pending));
}

static void put_cell(const struct canvas *canvas, struct cell cell, enum column_type type, bool is_footer)
{
    struct arena arena = {0};
    const char *text = cell.kind != CELL_NULL ? cell_show(&arena, cell, type) : is_footer ? "" : "-";
    if (cell.kind != CELL_TEXT)
        canvas_put(canvas, text);
    else if ((type == COLUMN_NAME || type == COLUMN_PATH) && !is_footer)
        put_span(canvas, shorten(&arena, text, type, (struct limit){LONGEST_NAME, "…"}), true);
    else
        put_prose(canvas, text, true, &arena);
    canvas_put(canvas, " |");
    arena_release(&arena);
}

static void put_heading(const struct canvas *canvas, const struct table *table, const struct ids *drawn)
{
    canvas_put(canvas, "|");
    for (size_t i = 0; i < drawn->count; i++) {
        canvas_put(canvas, " ");
        put_cell(canvas, cell_text(table->columns[drawn->items[i]].label), COLUMN_TEXT, false);
    }
    canvas_put(canvas, "\n|");
    for (size_t i = 0; i < drawn->count; i++)
        canvas_put(canvas, column_is_numeric(&table->columns[drawn->items[i]]) ? " --: |" : " :-- |");
    canvas_put(canvas, "\n");
}

static void put_table(const struct canvas *canvas, const struct table *table)
{
    struct ids drawn = {0};
    for (uint32_t column = 0; column < table->column_count; column++)
        if (column_is_drawn(table, column))
            VECTOR_PUSH(&drawn, column);
    put_heading(canvas, table, &drawn);
    for (size_t row = 0; row < table_row_count(table) + table->footer_count; row++) {
        canvas_put(canvas, "|");
        for (size_t i = 0; i < drawn.count; i++) {
            canvas_put(canvas, " ");
            put_cell(canvas, table_at(table, row, drawn.items[i]), table->columns[drawn.items[i]].type,
                     row >= table_row_count(table));
        }
        canvas_put(canvas, "\n");
    }
    free(drawn.items);
}

static void put_title(const struct canvas *canvas, const char *marks, const char *title, struct arena *arena)
{
    canvas_put(canvas, marks);
    put_prose(canvas, visible_line(arena, spelling_of(title, arena)), false, arena);
    canvas_put(canvas, "\n");
}

static void put_paragraph(const struct canvas *canvas, const char *text, struct arena *arena)
{
    char *rest = arena_string(arena, visible_lines(arena, text));
    for (const char *line = text_next_line(&rest); line; line = text_next_line(&rest)) {
        put_prose(canvas, line, false, arena);
        canvas_put(canvas, *line && *rest && *rest != '\n' ? "  \n" : "\n");
    }
}

static void put_code(const struct canvas *canvas, const char *code, struct arena *arena)
{
    const size_t needed = longest_backtick_run(code) + 1;
    const size_t fence = needed < SHORTEST_BLOCK_FENCE ? SHORTEST_BLOCK_FENCE : needed;
    const bool indents = fence > LONGEST_BLOCK_FENCE;
    char *rest = arena_string(arena, visible_lines(arena, code));
    canvas_repeat(canvas, "`", indents ? 0 : fence);
    canvas_put(canvas, "\n");
    for (const char *line = text_next_line(&rest); line; line = text_next_line(&rest))
        canvas_format(canvas, "%s%s\n", indents ? "    " : "", line);
    canvas_repeat(canvas, "`", indents ? 0 : fence);
    canvas_put(canvas, "\n");
}

static void put_block(const struct canvas *canvas, const struct block *block, struct arena *arena)
{
    if (block->table) {
        if (block->table->title) {
            put_title(canvas, "#### ", block->table->title, arena);
            canvas_put(canvas, "\n");
        }
        put_table(canvas, block->table);
    } else if (block->kind == BLOCK_TITLE) {
        put_title(canvas, "### ", block->text, arena);
    } else if (block->kind == BLOCK_CODE) {
        put_code(canvas, block->text, arena);
    } else {
        put_paragraph(canvas, block->text, arena);
    }
}

static struct table *table_without_home(const struct table *table, struct user_home home, struct arena *arena)
{
    struct table *copy = memcpy(arena_alloc(arena, 1, sizeof *copy), table, sizeof *copy);
    copy->title = table->title ? privacy_hide_home(table->title, home, arena) : NULL;
    copy->cells.items = arena_alloc(arena, table->cells.count, sizeof *copy->cells.items);
    for (size_t i = 0; i < table->cells.count; i++) {
        const struct cell cell = table->cells.items[i];
        copy->cells.items[i] =
            cell.kind == CELL_TEXT ? cell_text(privacy_hide_home(cell.text, home, arena)) : cell;
    }
    return copy;
}

static void put_block_without_home(const struct canvas *canvas, const struct block *block,
                                   struct arena *arena)
{
    const struct user_home home = privacy_find_home(environment_of_process(arena), arena);
    struct block hidden = *block;
    if (block->table)
        hidden.table = table_without_home(block->table, home, arena);
    else
        hidden.text = privacy_hide_home(block->text, home, arena);
    put_block(canvas, &hidden, arena);
}

void draw_markdown(const struct canvas *canvas, const struct reply *reply)
{
    draw_blocks(canvas, reply, put_block_without_home);
}
