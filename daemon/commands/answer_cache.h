/* The latest answers that took an include graph of each unit of a large build. One is given again until the
 * database or one of the project's files changes. Safe on any thread. */
#pragma once

#include "commands/query.h"

struct answer_cache;

struct answer_cache *answer_cache_create(void);
void answer_cache_clear(struct answer_cache *cache);
void answer_cache_destroy(struct answer_cache *cache);
/* Fills the reply of a query that has its snapshot, from the cache or else by `handler`. */
bool answer_cache_answer(struct answer_cache *cache, struct query *query, query_handler handler);
