/* Results with their places, for --format sarif and gnu. */
#pragma once

#include "commands/query.h"

bool findings_are_wanted(const struct query *query);
/* Does nothing unless they are wanted. Its `file` is a key, or NULL for the project's top build file. That
 * becomes a path from the repository's top for SARIF, and else one that opens from the client's directory. */
void findings_add(struct query *query, struct finding finding);
