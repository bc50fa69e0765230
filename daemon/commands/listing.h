/* Ordering and shortening a table that holds all its rows. */
#pragma once

#include "commands/query.h"

enum { DEFAULT_ROWS = 20, ALL_ROWS = INT32_MAX };

struct listing {
    const char *sort; /* The key of the column to order by, largest or alphabetically first. */
    int64_t limit;
    const char *name;          /* The key of the column that breaks ties and labels the footers. */
    const char *noun;          /* For "12 more units"; NULL for a table without footers. */
    const char *const *summed; /* The keys of the columns that add up, ended by NULL. */
    int64_t whole;             /* What a COLUMN_SHARE is a share of; it follows the first summed column. */
};

/* --sort and -n. A zeroed one leaves both to the command. */
struct row_options {
    const char *sort;
    int64_t limit; /* ALL_ROWS for -n 0. */
};

struct row_options row_options_of(const struct request *request);

static inline int64_t row_limit(struct row_options rows, int64_t otherwise)
{
    return rows.limit ? rows.limit : otherwise;
}

/* The key of the column that a user calls `word`. NULL, with the error set, when there is none. */
const char *listing_sort_key(struct query *query, const struct column *columns, size_t count,
                             const char *word);
/* Sorts and cuts, and returns the positions that the remaining rows had. With a noun it adds a footer for the
 * rest, if any, and one for the total. */
struct ids listing_apply(struct query *query, struct table *table, const struct listing *listing);
/* Overrides the listing's `sort` and `limit` with those that the user gave. */
bool listing_take_options(struct query *query, const struct table *table, struct row_options rows,
                          struct listing *listing);
/* Both of those. */
bool listing_finish(struct query *query, struct table *table, struct row_options rows,
                    struct listing listing);
/* Such as "1,200 more units". */
const char *listing_rest_label(struct query *query, int64_t count, const char *noun);
