/* Git revisions as REFs. */
#pragma once

#include "query/query.h"

/* The last build whose state was compiled from that revision's content. */
bool revision_resolve(struct query *query, const char *revision, int64_t *build);
