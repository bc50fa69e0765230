#include "draw/table.h"

#include "draw/cell.h"
#include "draw/shorten.h"
#include "draw/visible.h"

enum {
    GAP = 2,
    BAR_WIDTH = 10,
    LEAST_FULL_BAR_PERCENT = 20, /* Bars are scaled to the largest share, but a small one must look small. */
    READABLE_WIDTH = 40,         /* Bars are dropped to keep names this wide. */
    LEGIBLE_WIDTH = 24,          /* A row takes more lines before its text gets narrower. */
    NARROWEST_WIDTH = 8,         /* A narrower terminal is not fitted. */
    WIDEST_PADDING = 100,        /* In a pipe, a longer text sticks out instead of widening its column. */
};

struct drawn_column {
    size_t column;
    size_t width;
    bool holds_text;         /* Figures are never shortened. */
    bool starts_line;        /* A row that is too wide goes on in a further, indented line. */
    double full_bar_percent; /* 0 for no bar. */
};

struct layout {
    const struct canvas *canvas;
    const struct table *table;
    struct drawn_column *drawn;
    size_t drawn_count;
    bool is_line_empty;    /* A row's further line has nothing yet. */
    size_t pending_spaces; /* Held back until text follows, so that no line ends in spaces. */
    struct arena arena;    /* For one line. */
};

static const char *text_at(struct layout *layout, size_t row, size_t column)
{
    const struct cell cell = table_at(layout->table, row, column);
    if (cell.kind == CELL_NULL)
        return row < table_row_count(layout->table) ? "-" : "";
    return cell_show(&layout->arena, cell, layout->table->columns[column].type);
}

static const char *label_at(struct layout *layout, size_t column)
{
    return visible_line(&layout->arena, layout->table->columns[column].label);
}

static void widen(const struct layout *layout, struct drawn_column *drawn, const char *text)
{
    const size_t width = visible_width(slice_of(text));
    if (width > drawn->width && (layout->canvas->width || width <= WIDEST_PADDING))
        drawn->width = width;
}

static struct drawn_column measure(struct layout *layout, size_t column)
{
    const struct table *table = layout->table;
    const size_t rows = table_row_count(table);
    const bool has_bar = table->columns[column].type == COLUMN_SHARE;
    struct drawn_column drawn = {.column = column, .full_bar_percent = has_bar ? LEAST_FULL_BAR_PERCENT : 0};
    widen(layout, &drawn, label_at(layout, column));
    for (size_t row = 0; row < rows + table->footer_count; row++) {
        const struct cell cell = table_at(table, row, column);
        widen(layout, &drawn, text_at(layout, row, column));
        drawn.holds_text |= cell.kind == CELL_TEXT;
        if (has_bar && row < rows && cell_number(cell) > drawn.full_bar_percent)
            drawn.full_bar_percent = cell_number(cell);
    }
    /* A heading from `sql` may be a long expression. */
    drawn.holds_text |= layout->canvas->width && drawn.width > LEGIBLE_WIDTH;
    arena_release(&layout->arena);
    return drawn;
}

static size_t capped_width(const struct drawn_column *drawn, size_t cap)
{
    return drawn->holds_text && drawn->width > cap ? cap : drawn->width;
}

/* Of the columns from `first` up to `end`, side by side. */
static size_t span_of(const struct layout *layout, size_t first, size_t end, size_t cap)
{
    size_t width = first ? GAP : 0;
    for (size_t i = first; i < end; i++) {
        const struct drawn_column *drawn = &layout->drawn[i];
        width += (i > first ? GAP : 0) + capped_width(drawn, cap) +
                 (drawn->full_bar_percent > 0 ? 1 + BAR_WIDTH : 0);
    }
    return width;
}

static bool fits(const struct layout *layout, size_t first, size_t end, size_t cap)
{
    return span_of(layout, first, end, cap) <= layout->canvas->width;
}

/* Narrows the widest columns of text first. */
static void fit_line(struct layout *layout, size_t first, size_t end)
{
    size_t cap = NARROWEST_WIDTH;
    while (cap < layout->canvas->width && fits(layout, first, end, cap + 1))
        cap++;
    for (size_t i = first; i < end; i++)
        layout->drawn[i].width = capped_width(&layout->drawn[i], cap);
    layout->drawn[first].starts_line = first > 0;
}

/* Where the line that starts with the column `first` ends. Once a row takes several lines, a last column of
 * text has one to itself. */
static size_t find_line_end(const struct layout *layout, size_t first)
{
    const size_t count = layout->drawn_count;
    if (!first && fits(layout, 0, count, LEGIBLE_WIDTH))
        return count;
    size_t end = first + 1;
    while (end < count - layout->drawn[count - 1].holds_text && fits(layout, first, end + 1, LEGIBLE_WIDTH))
        end++;
    return end;
}

static void fit(struct layout *layout)
{
    if (!fits(layout, 0, layout->drawn_count, READABLE_WIDTH))
        for (size_t i = 0; i < layout->drawn_count; i++)
            layout->drawn[i].full_bar_percent = 0;
    for (size_t first = 0, end = 0; first < layout->drawn_count; first = end) {
        end = find_line_end(layout, first);
        fit_line(layout, first, end);
    }
}

static void put_padded(struct layout *layout, const char *text, size_t width, bool to_right, enum style style)
{
    const size_t used = visible_width(slice_of(text));
    const size_t padding = used < width ? width - used : 0;
    layout->pending_spaces += to_right ? padding : 0;
    if (*text) {
        canvas_repeat(layout->canvas, " ", layout->pending_spaces);
        canvas_put_styled(layout->canvas, style, text);
        layout->pending_spaces = 0;
        layout->is_line_empty = false;
    }
    layout->pending_spaces += to_right ? 0 : padding;
}

static void break_line(struct layout *layout, size_t indent)
{
    if (!layout->is_line_empty)
        canvas_put(layout->canvas, "\n");
    layout->is_line_empty = true;
    layout->pending_spaces = indent;
}

/* Wraps the text. Writes all lines but the last, and returns that one. */
static const char *put_wrapped(struct layout *layout, const struct drawn_column *drawn, const char *text)
{
    const struct limit limit = {drawn->width, canvas_ellipsis(layout->canvas)};
    while (visible_width(slice_of(text)) > drawn->width && strchr(text + 1, ' ')) {
        const char *end = strchr(text + 1, ' ');
        for (const char *next = NULL;
             (next = strchr(end + 1, ' ')) &&
             visible_width((struct slice){text, (size_t)(next - text)}) <= drawn->width;)
            end = next;
        put_padded(layout,
                   shorten(&layout->arena, arena_copy(&layout->arena, text, (size_t)(end - text)),
                           COLUMN_PATH, limit),
                   0, false, STYLE_PLAIN);
        break_line(layout, drawn->starts_line
                               ? GAP
                               : span_of(layout, 0, layout->drawn_count, SIZE_MAX) - drawn->width);
        text = end + 1;
    }
    return shorten(&layout->arena, text, COLUMN_PATH, limit);
}

static void put_cell(struct layout *layout, const struct drawn_column *drawn, const char *text,
                     double percent)
{
    const struct canvas *canvas = layout->canvas;
    const struct column *column = &layout->table->columns[drawn->column];
    const bool is_last = drawn == &layout->drawn[layout->drawn_count - 1];
    if (is_last && drawn->starts_line && (!*text || text_same(text, "-")))
        return;
    if (drawn->starts_line)
        break_line(layout, GAP);
    if (is_last && column->type == COLUMN_TEXT && canvas->width)
        text = put_wrapped(layout, drawn, text);
    if (canvas->width)
        text = shorten(&layout->arena, text, column->type,
                       (struct limit){drawn->width, canvas_ellipsis(canvas)});
    put_padded(layout, text, drawn->width, column_is_numeric(column), STYLE_PLAIN);
    if (drawn->full_bar_percent > 0) {
        const char *bar = canvas_bar(canvas, percent / drawn->full_bar_percent, BAR_WIDTH, &layout->arena);
        layout->pending_spaces++;
        put_padded(layout, bar, BAR_WIDTH, false, STYLE_ACCENT);
    }
    layout->pending_spaces += GAP;
}

static void end_line(struct layout *layout)
{
    break_line(layout, 0);
    layout->is_line_empty = false;
    arena_release(&layout->arena);
}

static void put_heading(struct layout *layout)
{
    bool has_labels = false;
    for (size_t i = 0; i < layout->drawn_count; i++)
        has_labels |= *label_at(layout, layout->drawn[i].column) != '\0';
    if (!has_labels)
        return;
    for (size_t i = 0; i < layout->drawn_count; i++)
        put_cell(layout, &layout->drawn[i], label_at(layout, layout->drawn[i].column), 0);
    end_line(layout);
}

static void put_row(struct layout *layout, size_t row)
{
    const bool is_footer = row >= table_row_count(layout->table);
    if (is_footer)
        canvas_style(layout->canvas, STYLE_DIM);
    for (size_t i = 0; i < layout->drawn_count; i++) {
        const size_t column = layout->drawn[i].column;
        const double percent = is_footer ? 0 : cell_number(table_at(layout->table, row, column));
        put_cell(layout, &layout->drawn[i], text_at(layout, row, column), percent);
    }
    if (is_footer)
        canvas_style(layout->canvas, STYLE_PLAIN);
    end_line(layout);
}

void draw_table(const struct canvas *canvas, const struct table *table)
{
    struct layout layout = {.canvas = canvas,
                            .table = table,
                            .drawn = memory_zeroed(table->column_count, sizeof(struct drawn_column))};
    for (size_t column = 0; column < table->column_count; column++) {
        if (column_is_drawn(table, column)) {
            const struct drawn_column drawn = measure(&layout, column);
            layout.drawn[layout.drawn_count++] = drawn;
        }
    }
    if (canvas->width)
        fit(&layout);
    put_heading(&layout);
    for (size_t row = 0; row < table_row_count(table) + table->footer_count; row++)
        put_row(&layout, row);
    arena_release(&layout.arena);
    free(layout.drawn);
}
