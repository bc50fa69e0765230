#include "ingest/project/ninja_tool.h"

#include "buildtally/file.h"
#include "formats/build_tree.h"
#include "os/process.h"

bool ninja_tool_run(const char *directory, struct environment environment, const char *tool,
                    const char *option, ninja_output_visitor visit, void *context, int64_t *written_us,
                    struct error *err)
{
    struct arena arena = {0};
    struct buffer output = {0};
    struct error failure = {0};
    const struct strings manifests = build_tree_manifests(directory, &arena);
    size_t answers = 0;
    bool ok = true;
    *written_us = 0;
    error_set(&failure, ERROR_MISSING, "'%s' has no " NINJA_MANIFEST, directory);
    for (size_t i = 0; ok && i < manifests.count; i++, output.count = 0) {
        const char *const command[] = {"ninja", "-C", directory, "-f", manifests.items[i],
                                       "-t",    tool, option,    NULL};
        struct stat status;
        /* A configuration that was removed leaves its manifest behind, which no longer loads. */
        if (stat(path_join(&arena, directory, manifests.items[i]), &status) != 0 ||
            !process_capture(command, environment, &output, &failure))
            continue;
        answers++;
        *written_us = max_i64(*written_us, file_mtime_ns(&status) / 1000);
        ok = visit(context, &output, err);
    }
    if (!answers)
        *err = failure;
    free(output.items);
    arena_release(&arena);
    return ok && answers;
}
