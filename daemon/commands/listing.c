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

struct row_options row_options_of(const struct request *request)
{
    const int64_t limit = request_count(request, OPTION_LIMIT, -1);
    return (struct row_options){request->options[OPTION_SORT], limit < 0 ? 0
                                                               : limit   ? min_i64(limit, ALL_ROWS)
                                                                         : ALL_ROWS};
}

const char *listing_sort_key(struct query *query, const struct column *columns, size_t count,
                             const char *word)
{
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

struct row_key {
    const struct cell *first, *name;
    uint32_t position;
};

static int compare_row_keys(const void *a, const void *b)
{
    const struct row_key *left = a;
    const struct row_key *right = b;
    const int by_column = compare_cells(*left->first, *right->first);
    const int by_name = by_column ? by_column : compare_cells(*left->name, *right->name);
    return by_name ? by_name : compare_i64(left->position, right->position);
}

/* The positions of the rows to show, in order. */
static struct ids choose_rows(const struct table *table, const struct listing *listing, struct arena *arena)
{
    const size_t count = table_row_count(table);
    const size_t name = position_of(table, listing->name);
    size_t first = position_of(table, listing->sort);
    if (table->columns[first].type == COLUMN_SHARE && listing->noun && *listing->summed)
        first = position_of(table, *listing->summed); /* Shares are rounded. */
    struct row_key *keys = memory_zeroed(count + 1, sizeof *keys);
    for (uint32_t i = 0; i < count; i++) {
        const struct cell *row = table->cells.items + i * table->column_count;
        keys[i] = (struct row_key){row + first, row + name, i};
    }
    const size_t shown =
        memory_sort_first(keys, count, sizeof *keys, (size_t)listing->limit, compare_row_keys);
    const struct ids positions = {arena_alloc(arena, shown, sizeof(uint32_t)), shown, shown};
    for (size_t i = 0; i < shown; i++)
        positions.items[i] = keys[i].position;
    free(keys);
    return positions;
}

/* The sums of the listing's columns, over the rows that are not `skipped`, which may be NULL. */
static const struct cell *make_footer(const struct table *table, const struct listing *listing,
                                      const bool *skipped, const char *label, struct arena *arena)
{
    struct cell *footer = arena_alloc(arena, table->column_count, sizeof *footer);
    for (const char *const *key = listing->summed; *key; key++) {
        const size_t column = position_of(table, *key);
        for (size_t i = 0; i < table_row_count(table); i++) {
            const struct cell *cell = &table->cells.items[i * table->column_count + column];
            if (cell->kind == CELL_INTEGER && !(skipped && skipped[i]))
                footer[column] = cell_integer(footer[column].integer + cell->integer);
        }
    }
    for (size_t i = 0; i < table->column_count && *listing->summed; i++)
        if (table->columns[i].type == COLUMN_SHARE)
            footer[i] = cell_percent(footer[position_of(table, *listing->summed)].integer, listing->whole);
    footer[position_of(table, listing->name)] = cell_text(label);
    return footer;
}

struct ids listing_apply(struct query *query, struct table *table, const struct listing *listing)
{
    const struct table all = *table;
    const size_t count = table_row_count(&all);
    const struct ids shown = choose_rows(&all, listing, query->arena);
    bool *is_shown = arena_alloc(query->arena, count, sizeof *is_shown);
    table->cells.items = NULL;
    table->cells.count = table->cells.capacity = 0;
    for (size_t i = 0; i < shown.count; i++) {
        table_row(table, all.cells.items + shown.items[i] * all.column_count);
        is_shown[shown.items[i]] = true;
    }
    if (listing->noun && shown.count < count)
        table_footer(table,
                     make_footer(&all, listing, is_shown,
                                 listing_rest_label(query, (int64_t)(count - shown.count), listing->noun),
                                 query->arena));
    if (listing->noun && count)
        table_footer(table, make_footer(&all, listing, NULL, "total", query->arena));
    free(all.cells.items);
    return shown;
}

bool listing_take_options(struct query *query, const struct table *table, struct row_options rows,
                          struct listing *listing)
{
    listing->limit = row_limit(rows, listing->limit);
    return !rows.sort ||
           (listing->sort = listing_sort_key(query, table->columns, table->column_count, rows.sort));
}

bool listing_finish(struct query *query, struct table *table, struct row_options rows, struct listing listing)
{
    if (!listing_take_options(query, table, rows, &listing))
        return false;
    listing_apply(query, table, &listing);
    return true;
}
