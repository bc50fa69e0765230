#include "commands/costs/ranking.h"

#include "commands/name_search.h"
#include "store/names.h"
#include "store/versions.h"

/* Up to this many totals are looked up one by one; more are quicker to scan for. */
enum { MOST_SINGLE_TOTALS = 20000 };

struct key_list {
    const uint32_t *groups; /* NULL where rows are not grouped. */
    struct ids keys;
};

static void add_named_key(void *context, uint32_t key, struct slice name, enum name_fit fit)
{
    (void)name, (void)fit;
    VECTOR_PUSH((struct ids *)context, key);
}

static void add_project_file(void *context, uint32_t file, struct slice key)
{
    struct key_list *list = context;
    if (key_is_project(key.bytes))
        VECTOR_PUSH(&list->keys, list->groups ? list->groups[file] : file);
}

/* Those that pass the spec's filters, in rising order. Free the array. */
static struct ids find_allowed_keys(const struct query *query, const struct database *database,
                                    const struct rank_spec *spec, const uint32_t *groups)
{
    struct key_list list = {groups, {0}};
    if (spec->only_project) {
        store_visit_names(database->store, SPAN_HEADER, 0, add_project_file, &list);
        ids_sort_distinct(&list.keys, 0);
    }
    for (size_t i = 0; spec->keys && i < spec->keys->count; i++)
        VECTOR_PUSH(&list.keys, spec->keys->items[i]);
    if (!spec->pattern)
        return list.keys;
    const struct name_pattern pattern = name_pattern_for(query, database, spec->span_kind, spec->pattern);
    struct ids matches = {0};
    name_search(database, spec->span_kind, spec->grouping,
                spec->keys || spec->only_project ? &list.keys : NULL, &pattern, add_named_key, &matches);
    free(list.keys.items);
    return matches;
}

/* The database keeps the totals of the current state, with an index on the largest. */
static void add_stored_totals(struct top_k *top, struct store *store, enum span_kind kind)
{
    if (top->allowed && top->allowed->count <= MOST_SINGLE_TOTALS) {
        for (size_t i = 0; i < top->allowed->count; i++)
            store_visit_total(store, kind, top->allowed->items[i], top_k_add, top);
        return;
    }
    if (!top->allowed && top->order == ORDER_BY_TOTAL)
        store_visit_top_totals(store, kind, (int64_t)top->limit, top_k_add, top);
    if (!top->ranking.count) {
        store_visit_totals(store, kind, top_k_add, top);
        return;
    }
    const struct span_kind_sums sums = store_span_kind_sums(store, kind);
    top->ranking.count = sums.names;
    top->ranking.self_us = sums.self_us;
}

static void add_folded_totals(struct top_k *top, const struct selection *selection, enum span_kind kind,
                              const uint32_t *groups)
{
    struct tally tally = {.span_kind = kind, .groups = groups};
    selection_fold(selection, &tally);
    for (uint32_t key = 1; key < tally.rows.count; key++)
        if (tally.rows.items[key].units)
            top_k_add(top, key, &tally.rows.items[key]);
    tally_release(&tally);
}

static void look_up_dependents(struct ranking *ranking, struct store *store)
{
    for (struct rank_row *row = ranking->rows.items; row < VECTOR_END(&ranking->rows); row++) {
        const int64_t count = store_dependents(store, row->key);
        row->dependents = count ? count : FIGURE_UNKNOWN;
    }
}

static bool has_stored_totals(const struct selection *selection, const struct rank_spec *spec)
{
    return selection->is_current && spec->grouping == GROUP_NONE;
}

static bool needs_all_dependents(const struct selection *selection, const struct rank_spec *spec)
{
    return spec->span_kind == SPAN_HEADER &&
           (!has_stored_totals(selection, spec) || spec->order == ORDER_BY_DEPENDENTS);
}

struct top_k ranking_begin(struct query *query, struct selection *selection, const struct rank_spec *spec)
{
    const struct database *database = selection->database;
    const bool is_stored = has_stored_totals(selection, spec);
    const bool counts_all_dependents = needs_all_dependents(selection, spec);
    const uint32_t *groups = spec->grouping == GROUP_NONE
                                 ? NULL
                                 : database_groups(database, spec->span_kind, spec->grouping, query->arena);
    const struct ids allowed = find_allowed_keys(query, database, spec, groups);
    struct top_k top = {spec->order, (size_t)spec->limit, rank_spec_is_filtered(spec) ? &allowed : NULL,
                        .arena = query->arena};
    if (!is_stored || counts_all_dependents)
        selection_load(query, selection);
    if (counts_all_dependents)
        top.dependents = selection_dependents(query, selection, groups);
    if (is_stored)
        add_stored_totals(&top, database->store, spec->span_kind);
    else
        add_folded_totals(&top, selection, spec->span_kind, groups);
    free(allowed.items);
    top.allowed = NULL;
    return top;
}

struct ranking ranking_finish(const struct selection *selection, const struct rank_spec *spec,
                              struct top_k *top)
{
    const struct ids finalists = top_k_finalists(top);
    database_visit_names(selection->database, spec->span_kind, spec->grouping, &finalists, NULL, top_k_name,
                         top);
    struct ranking ranking = top_k_finish(top);
    if (spec->span_kind == SPAN_HEADER && !needs_all_dependents(selection, spec))
        look_up_dependents(&ranking, selection->database->store);
    return ranking;
}

struct ranking ranking_make(struct query *query, struct selection *selection, const struct rank_spec *spec)
{
    struct top_k top = ranking_begin(query, selection, spec);
    return ranking_finish(selection, spec, &top);
}
