/* Cells and columns as people see them, in a table or in Markdown. */
#pragma once

#include "buildtally/reply.h"

/* The cell must not be null. Control characters are escaped. */
const char *cell_show(struct arena *arena, struct cell cell, enum column_type type);
/* 0 for a cell that holds no number. */
double cell_number(struct cell cell);

bool column_is_numeric(const struct column *column);
/* Whether it has a label and something to show. Plain numbers, as from `sql`, are shown even if all are null.
 */
bool column_is_drawn(const struct table *table, size_t column);
bool table_is_drawn(const struct table *table);

/* Footers follow the rows. */
static inline struct cell table_at(const struct table *table, size_t row, size_t column)
{
    return table->cells.items[row * table->column_count + column];
}
