/* Git revisions as REFs. */
#pragma once

#include "commands/query.h"
#include "ingest/project/git.h"

/* `checkout` is NULL outside git, and for an export, which may come from another checkout than the one at
 * that path on this machine. */
struct repository revision_repository(const struct query *query, const struct database *database);
/* Why git cannot read the repository of the query's database; NULL if it can, or if there is none. */
const char *revision_git_problem(struct query *query);
bool revision_exists(struct query *query, const char *revision);
/* The last build whose state was compiled from that revision's content. */
bool revision_resolve(struct query *query, const char *revision, int64_t *build);
