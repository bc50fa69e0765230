#include "commands/advice/commit_counts.h"

#include "ingest/project/git.h"
#include "ingest/project/source_root.h"

bool commit_counts_read(struct query *query, const char *checkout, int64_t since_us, struct map *counts,
                        struct error *lack)
{
    struct strings paths;
    if (!source_root_repository(checkout, query->arena))
        return error_set(lack, ERROR_MISSING, "'%s' is not in a git repository", checkout);
    if (!git_list_edits((struct repository){checkout, query->request->environment}, since_us, &paths,
                        query->arena, lack))
        return false;
    for (size_t i = 0; i < paths.count; i++) {
        const struct digest key = digest_text(paths.items[i]);
        map_put(counts, key, map_get(counts, key) + 1);
    }
    return true;
}
