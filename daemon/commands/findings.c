#include "commands/findings.h"

#include "buildtally/file.h"
#include "ingest/project/source_root.h"

static bool is_sarif(const struct query *query)
{
    return text_same(query_option(query, OPTION_FORMAT), "sarif");
}

bool findings_are_wanted(const struct query *query)
{
    return is_sarif(query) || text_same(query_option(query, OPTION_FORMAT), "gnu");
}

/* Code review shows only what has a place, and flags and targets are set here. */
static const char *top_build_file(const char *checkout, struct arena *arena)
{
    static const char *const names[] = {"CMakeLists.txt", "meson.build", "BUILD.gn", "BUILD.bazel",
                                        "BUILD",          "Makefile.am", "Makefile", "buildtally.json"};
    for (size_t i = 0; checkout && i < COUNT_OF(names); i++)
        if (file_exists(path_join(arena, checkout, names[i])))
            return names[i];
    return NULL;
}

static const char *path_of(struct query *query, const char *key)
{
    const struct roots *roots = &query->database->layout.roots;
    const char *path = roots->checkout ? roots_locate(roots, key, query->arena) : NULL;
    if (!path)
        return key_shown(key, query->database->layout.build_prefix, query->arena);
    const char *base =
        is_sarif(query) ? source_root_repository(roots->checkout, query->arena) : query->request->cwd;
    const char *below = base ? path_below(base, path) : NULL;
    return below ? below : is_sarif(query) ? key : path;
}

void findings_add(struct query *query, struct finding finding)
{
    if (!findings_are_wanted(query))
        return;
    if (!finding.file || (is_sarif(query) && !key_is_in_source(finding.file))) {
        finding.file = top_build_file(query->database->layout.roots.checkout, query->arena);
        finding.line = 0;
    }
    finding.file = finding.file ? path_of(query, finding.file) : NULL;
    VECTOR_PUSH(&query->reply->findings, finding);
}
