#include "commands/ref.h"

#include "buildtally/file.h"
#include "buildtally/format.h"
#include "commands/revision.h"
#include "store/compiles.h"

#include <inttypes.h>

struct ref ref_latest(struct query *query, struct database *database, int64_t newest)
{
    struct build build = store_latest_build(database->store, newest, query->arena);
    while (build.id && !build_is_listed(&build))
        build = store_latest_build(database->store, build.id - 1, query->arena);
    return (struct ref){database, build};
}

static bool resolve_number(struct query *query, int64_t number, struct ref *ref)
{
    *ref = (struct ref){query->database, store_latest_build(query->database->store, number, query->arena)};
    if (number && ref->build.id == number)
        return true;
    error_set(query->err, ERROR_MISSING, "'%s' has no build @%" PRId64,
              query->database->exported_path ? query->database->exported_path
                                             : query->database->layout.roots.build,
              number);
    return error_hint(query->err, "'buildtally log' lists the builds");
}

static bool resolve_file(struct query *query, const char *path, struct ref *ref)
{
    struct database *database = query_open_exported(query, path);
    if (!database)
        return false;
    *ref = ref_latest(query, database, BUILD_NOW);
    return ref->build.id || error_set(query->err, ERROR_MISSING, "'%s' holds no build", path);
}

static bool resolve_label(struct query *query, const struct label *label, struct ref *ref)
{
    if (revision_exists(query, label->name))
        reply_say(query->reply, BLOCK_NOTE,
                  "'%s' means the label of @%" PRId64 "; for the git revision, write '%s~0'", label->name,
                  label->build, label->name);
    return resolve_number(query, label->build, ref);
}

bool ref_resolve(struct query *query, const char *text, struct ref *ref)
{
    int64_t number = 0;
    /* ref_describe() adds the commit, as in `@3 (4f2a9c1)`. */
    const char *commit = strstr(text, " (");
    if (text[0] == '@' &&
        parse_count(commit ? arena_copy(query->arena, text + 1, (size_t)(commit - text) - 1) : text + 1,
                    &number))
        return resolve_number(query, number, ref);
    const struct labels labels = store_labels(query->database->store, query->arena);
    for (size_t i = 0; i < labels.count; i++)
        if (strcmp(labels.items[i].name, text) == 0)
            return resolve_label(query, &labels.items[i], ref);
    /* A program called `main` must not hide the branch. */
    const char *path = request_path(query->request, text, query->arena);
    if (text_ends(text, ".db") || store_is_database(path))
        return resolve_file(query, text, ref);
    return revision_resolve(query, text, &number) && resolve_number(query, number, ref);
}

const char *ref_describe(const struct query *query, const struct ref *ref)
{
    const struct build *build = &ref->build;
    const bool is_foreign = ref->database != query->database;
    const char *place =
        is_foreign ? ref->database->exported_path : arena_format(query->arena, "@%" PRId64, build->id);
    return build->commit ? arena_format(query->arena, "%s (%.7s%s)", place, build->commit,
                                        build->is_dirty ? " with edits" : "")
                         : place;
}
