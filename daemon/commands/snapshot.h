/* One consistent view of a build directory's database. */
#pragma once

#include "commands/query.h"

/* Runs `handler` with the snapshot as the query's database. A command that writes calls it to read
 * afterwards. */
bool query_with_snapshot(struct query *query, query_handler handler);
