#include "draw/cell.h"

#include "buildtally/format.h"
#include "buildtally/spelling.h"
#include "draw/visible.h"

#include <inttypes.h>

double cell_number(struct cell cell)
{
    return cell.kind == CELL_INTEGER ? (double)cell.integer : cell.kind == CELL_REAL ? cell.real : 0;
}

static const char *show_integer(struct arena *arena, int64_t value, enum column_type type)
{
    static struct figure_text (*const formatters[COLUMN_TYPE_COUNT])(int64_t) = {
        [COLUMN_COUNT] = format_count,
        [COLUMN_TIME] = format_time,
        [COLUMN_TIME_CHANGE] = format_time_change,
        [COLUMN_BYTES] = format_bytes,
        [COLUMN_DATE] = format_date};
    if (type == COLUMN_FLAG)
        return value ? "yes" : "no";
    return formatters[type] ? arena_string(arena, formatters[type](value).text)
                            : arena_format(arena, "%" PRId64, value);
}

const char *cell_show(struct arena *arena, struct cell cell, enum column_type type)
{
    if (cell.kind == CELL_TEXT)
        return visible_line(arena, spelling_of_cell(cell.text, type, arena));
    const double number = cell_number(cell);
    if (type == COLUMN_PERCENT || type == COLUMN_SHARE || type == COLUMN_PERCENT_CHANGE)
        return arena_format(arena, "%s%.1f%%", type == COLUMN_PERCENT_CHANGE && number > 0 ? "+" : "",
                            number);
    if (cell.kind == CELL_INTEGER)
        return show_integer(arena, cell.integer, type);
    const bool is_whole = type == COLUMN_TIME || type == COLUMN_TIME_CHANGE || type == COLUMN_BYTES;
    return is_whole && number > -1e18 && number < 1e18 ? show_integer(arena, (int64_t)number, type)
                                                       : arena_format(arena, "%.10g", number);
}

bool column_is_numeric(const struct column *column)
{
    const enum column_type type = column->type;
    return type != COLUMN_TEXT && type != COLUMN_NAME && type != COLUMN_PATH && type != COLUMN_DATE &&
           type != COLUMN_FLAG;
}

bool column_is_drawn(const struct table *table, size_t column)
{
    const size_t rows = table_row_count(table) ? table_row_count(table) : table->footer_count;
    for (size_t row = 0; table->columns[column].label && row < rows; row++)
        if (table_at(table, row, column).kind != CELL_NULL || table->columns[column].type == COLUMN_NUMBER)
            return true;
    return false;
}

bool table_is_drawn(const struct table *table)
{
    for (size_t column = 0; column < table->column_count; column++)
        if (column_is_drawn(table, column))
            return true;
    return false;
}
