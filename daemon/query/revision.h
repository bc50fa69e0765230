/* Git revisions as REFs. */
#pragma once

#include "query/query.h"

bool revision_exists(struct query *query, const char *revision);
/* The last build whose state was compiled from that revision's content. */
bool revision_resolve(struct query *query, const char *revision, int64_t *build);
