#include "project/edits.h"

#include "project/process.h"
#include "project/source_root.h"

#include <inttypes.h>

static void count_paths(struct buffer *list, struct map *edits_by_path)
{
    const char *first = buffer_text(list);
    for (const char *path = first; path < first + list->count; path += strlen(path) + 1) {
        const struct digest key = digest_text(path);
        map_put(edits_by_path, key, map_get(edits_by_path, key) + 1);
    }
}

bool edits_count(const char *checkout, int64_t since_us, struct map *edits_by_path, struct error *err)
{
    struct arena arena = {0};
    struct buffer list = {0};
    const char *since = arena_format(&arena, "--max-age=%" PRId64, max_i64(since_us, 0) / 1000000);
    /* Finding renames and checking signatures are slow, and a user's settings may ask for either. */
    const char *const command[] = {"git",
                                   "--no-optional-locks",
                                   "log",
                                   "--no-merges",
                                   "--no-renames",
                                   "--no-show-signature",
                                   "--diff-filter=M",
                                   "--format=",
                                   "--name-only",
                                   "--relative",
                                   "-z",
                                   since,
                                   NULL};
    const bool ok = source_root_repository(checkout, &arena)
                        ? process_capture(command, checkout, &list, err)
                        : error_set(err, ERROR_MISSING, "'%s' is not in a git repository", checkout);
    if (ok)
        count_paths(&list, edits_by_path);
    free(list.items);
    arena_release(&arena);
    return ok;
}
