#include "commands/listing.h"

#include "buildtally/format.h"

static bool is_called(const struct column *column, const char *word)
{
    if (!column->key)
        return false;
    const size_t length = strlen(word);
    const bool lacks_unit =
        strncmp(column->key, word, length) == 0 &&
        text_is_any(column->key + length, (const char *const[]){"", "_us", "_bytes", "_percent", NULL});
    return lacks_unit || text_same(column->label, word);
}

const char *listing_sort_key(struct query *query, const struct column *columns, size_t count,
                             const char *otherwise)
{
    const char *word = query_option(query, OPTION_SORT);
    if (!word)
        return otherwise;
    struct buffer choices = {0};
    const char *key = NULL;
    for (size_t i = count; i-- > 0;)
        key = is_called(&columns[i], word) ? columns[i].key : key;
    for (size_t i = 0; !key && i < count; i++)
        if (columns[i].key)
            buffer_format(&choices, " %s", columns[i].key);
    if (!key) {
        error_set(query->err, ERROR_USAGE, "cannot sort by '%s'", word);
        error_hint(query->err, "the columns are:%s", buffer_text(&choices));
    }
    free(choices.items);
    return key;
}

const char *listing_rest_label(struct query *query, int64_t count, const char *noun)
{
    return arena_format(query->arena, "(%s)",
                        format_plural(count, arena_format(query->arena, "more %s", noun)).text);
}

static size_t position_of(const struct table *table, const char *key)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (text_same(table->columns[i].key, key))
            return i;
    return 0;
}

static int compare_cells(struct cell a, struct cell b)
{
    if (a.kind != b.kind)
        return compare_i64(b.kind, a.kind); /* What is not known comes last. */
    if (a.kind == CELL_TEXT)
        return strcmp(a.text, b.text);
    if (a.kind == CELL_REAL)
        return (a.real < b.real) - (a.real > b.real);
    return a.kind == CELL_INTEGER ? compare_i64(b.integer, a.integer) : 0;
}

struct order {
    size_t first, name;
};

static int compare_rows(const void *a, const void *b, void *context)
{
    const struct order *order = context;
    const struct cell *left = *(const struct cell *const *)a;
    const struct cell *right = *(const struct cell *const *)b;
    const int by_column = compare_cells(left[order->first], right[order->first]);
    const int by_name = by_column ? by_column : compare_cells(left[order->name], right[order->name]);
    return by_name ? by_name : (left > right) - (left < right);
}

/* Puts the first `shown` rows in order, and leaves the rest behind them in any. */
static void sort_first(const struct cell **rows, size_t count, size_t shown, struct order *order)
{
    enum { MOST_INSERTED = 100 };
    const size_t sorted = shown > MOST_INSERTED ? count : shown;
    qsort_r(rows, sorted, sizeof(const struct cell *), compare_rows, order);
    for (size_t i = sorted; i < count; i++) {
        const struct cell *row = rows[i];
        size_t place = sorted;
        for (; place > 0 && compare_rows(&row, &rows[place - 1], order) < 0; place--)
            rows[place == sorted ? i : place] = rows[place - 1];
        if (place < sorted)
            rows[place] = row;
    }
}

static void add_footer(struct query *query, struct table *table, const struct listing *listing,
                       const struct cell *const *rows, size_t count, const char *label)
{
    struct cell *footer = arena_alloc(query->arena, table->column_count, sizeof *footer);
    for (const char *const *key = listing->summed; *key; key++) {
        const size_t column = position_of(table, *key);
        for (size_t i = 0; i < count; i++)
            if (rows[i][column].kind == CELL_INTEGER)
                footer[column] = cell_integer(footer[column].integer + rows[i][column].integer);
    }
    for (size_t i = 0; i < table->column_count && *listing->summed; i++)
        if (table->columns[i].type == COLUMN_SHARE)
            footer[i] = cell_percent(footer[position_of(table, *listing->summed)].integer, listing->whole);
    footer[position_of(table, listing->name)] = cell_text(label);
    table_footer(table, footer);
}

void listing_apply(struct query *query, struct table *table, const struct listing *listing)
{
    const size_t count = table_row_count(table);
    const size_t shown = (size_t)min_i64((int64_t)count, listing->limit);
    if (!count)
        return;
    struct cell *all = table->cells.items;
    const struct cell **rows = arena_alloc(query->arena, count, sizeof(const struct cell *));
    for (size_t i = 0; i < count; i++)
        rows[i] = all + i * table->column_count;
    struct order order = {position_of(table, listing->sort), position_of(table, listing->name)};
    if (table->columns[order.first].type == COLUMN_SHARE && listing->noun && *listing->summed)
        order.first = position_of(table, *listing->summed); /* Shares are rounded. */
    sort_first(rows, count, shown, &order);

    table->cells.items = NULL;
    table->cells.count = table->cells.capacity = 0;
    for (size_t i = 0; i < shown; i++)
        table_row(table, rows[i]);
    if (listing->noun && shown < count)
        add_footer(query, table, listing, rows + shown, count - shown,
                   listing_rest_label(query, (int64_t)(count - shown), listing->noun));
    if (listing->noun)
        add_footer(query, table, listing, rows, count, "total");
    free(all);
}

bool listing_finish(struct query *query, struct table *table, struct listing listing)
{
    listing.sort = listing_sort_key(query, table->columns, table->column_count, listing.sort);
    listing.limit = query_limit(query, listing.limit);
    if (listing.sort)
        listing_apply(query, table, &listing);
    return listing.sort != NULL;
}
