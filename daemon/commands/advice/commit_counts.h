/* How many recent commits edited each file. */
#pragma once

#include "base/map.h"
#include "buildtally/format.h"
#include "commands/query.h"

#define USUAL_HISTORY_US (INT64_C(90) * 24 * 3600 * SECOND_US)

/* Fills `counts`, by the digests of the files' keys. */
bool commit_counts_read(struct query *query, const char *checkout, int64_t since_us, struct map *counts,
                        struct error *lack);
