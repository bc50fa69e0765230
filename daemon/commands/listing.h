/* Ordering and shortening a table that holds all its rows. */
#pragma once

#include "commands/query.h"

enum { DEFAULT_ROWS = 20 };

struct listing {
    const char *sort; /* The key of the column to order by, largest or alphabetically first. */
    int64_t limit;
    const char *name;          /* The key of the column that breaks ties and labels the footers. */
    const char *noun;          /* For "12 more units"; NULL for a table without footers. */
    const char *const *summed; /* The keys of the columns that add up, ended by NULL. */
    int64_t whole;             /* What a COLUMN_SHARE is a share of; it follows the first summed column. */
};

/* The key that --sort means, or `otherwise` without it. NULL, with the error set, when it names no column. */
const char *listing_sort_key(struct query *query, const struct column *columns, size_t count,
                             const char *otherwise);
/* Sorts and cuts. With a noun it adds a footer for the rest, if any, and one for the total. */
void listing_apply(struct query *query, struct table *table, const struct listing *listing);
/* The same, with `sort` and `limit` as defaults for --sort and -n. */
bool listing_finish(struct query *query, struct table *table, struct listing listing);
/* Such as "1,200 more units". */
const char *listing_rest_label(struct query *query, int64_t count, const char *noun);
