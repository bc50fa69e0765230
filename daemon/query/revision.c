#include "query/revision.h"

bool revision_resolve(struct query *query, const char *revision, int64_t *build)
{
    *build = 0;
    return error_set(query->err, ERROR_MISSING, "'%s' is not a build, a label or an exported database",
                     revision);
}
