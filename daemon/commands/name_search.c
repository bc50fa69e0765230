#include "commands/name_search.h"

#include "buildtally/file.h"

const char *name_from_path(const struct query *query, const struct database *database, const char *typed)
{
    const char *checkout = database->layout.roots.checkout;
    const char *path = request_path(query->request, typed, query->arena);
    const char *inside = checkout && file_exists(path) ? path_below(checkout, path) : NULL;
    return inside && *inside ? inside : typed;
}

struct name_pattern name_pattern_for(const struct query *query, const struct database *database,
                                     enum span_kind kind, const char *typed)
{
    if (kind != SPAN_HEADER)
        return name_pattern_of_code(typed, query->arena);
    const bool is_path = *typed == '/' || text_starts(typed, "./") || text_starts(typed, "../");
    return name_pattern_of_file(is_path ? name_from_path(query, database, typed) : typed, query->arena);
}

struct search {
    const struct name_pattern *pattern;
    fit_visitor visit;
    void *context;
};

static void consider(void *context, uint32_t key, struct slice name)
{
    const struct search *search = context;
    const enum name_fit fit = key && name.length ? name_pattern_fit(search->pattern, name.bytes) : FIT_NONE;
    if (fit)
        search->visit(search->context, key, name, fit);
}

void name_search(const struct database *database, enum span_kind kind, enum grouping grouping,
                 const struct ids *ids, const struct name_pattern *pattern, fit_visitor visit, void *context)
{
    database_visit_names(database, kind, grouping, ids, pattern->longest_word, consider,
                         &(struct search){pattern, visit, context});
}
