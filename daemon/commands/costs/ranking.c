#include "commands/costs/ranking.h"

#include "store/names.h"
#include "store/versions.h"

/* Up to this many totals are looked up one by one; more are quicker to scan for. */
enum { MOST_SINGLE_TOTALS = 20000 };

struct candidate {
    uint32_t key;
    struct figures figures;
};

struct contest {
    struct query *query;
    struct selection *selection;
    const struct rank_spec *spec;
    const uint32_t *groups;
    struct ids matches; /* The keys that the pattern and the like allow, when `is_narrowed`. */
    bool is_narrowed;
    size_t next; /* Where a walk in key order has got to, in `matches` or `candidates`. */
    struct ids dependents;
    bool has_dependents;
    VECTOR(struct candidate) candidates;
    int64_t threshold; /* No score below it can make the top. */
    struct rank_row worst;
    struct ranking ranking;
};

static void note_match(void *context, uint32_t key, struct slice name)
{
    struct contest *contest = context;
    if (key && name.length)
        VECTOR_PUSH(&contest->matches, key);
}

struct ownership {
    const uint32_t *groups;
    struct ids *keys;
};

static void note_owned(void *context, uint32_t file, struct slice key)
{
    const struct ownership *ownership = context;
    if (key_is_project(key.bytes))
        VECTOR_PUSH(ownership->keys, ownership->groups ? ownership->groups[file] : file);
}

static void narrow(struct contest *contest)
{
    const struct rank_spec *spec = contest->spec;
    const struct database *database = contest->selection->database;
    struct ids allowed = {0};
    if (spec->only_project) {
        store_visit_names(database->store, SPAN_HEADER, 0, note_owned,
                          &(struct ownership){contest->groups, &allowed});
        ids_sort_distinct(&allowed, 0);
    }
    for (size_t i = 0; spec->keys && i < spec->keys->count; i++)
        VECTOR_PUSH(&allowed, spec->keys->items[i]);
    contest->is_narrowed = spec->pattern || spec->keys || spec->only_project;
    if (!spec->pattern) {
        contest->matches = allowed;
        return;
    }
    database_visit_names(database, spec->span_kind, spec->grouping,
                         spec->keys || spec->only_project ? &allowed : NULL, spec->pattern, note_match,
                         contest);
    free(allowed.items);
}

static int64_t dependents_of(const struct contest *contest, uint32_t key)
{
    int64_t count = 0;
    if (contest->has_dependents)
        count = key < contest->dependents.count ? contest->dependents.items[key] : 0;
    else if (contest->spec->span_kind == SPAN_HEADER)
        count = store_dependents(contest->selection->database->store, key);
    return count ? count : FIGURE_UNKNOWN;
}

static int64_t score_of(const struct contest *contest, uint32_t key, const struct figures *figures)
{
    if (contest->spec->order == ORDER_BY_DEPENDENTS)
        return dependents_of(contest, key);
    const int64_t scores[ORDER_BY_NAME + 1] = {figures->total_us, figures->self_us, figures->wall_us,
                                               figures->count, figures->units};
    return scores[contest->spec->order];
}

static int compare_scores(const void *a, const void *b)
{
    return compare_i64(*(const int64_t *)b, *(const int64_t *)a);
}

/* Raises the threshold to the score of the last place, and keeps those that reach it, ties too, in order. */
static void thin_out(struct contest *contest)
{
    const size_t count = contest->candidates.count;
    if (count <= (size_t)contest->spec->limit || contest->spec->order == ORDER_BY_NAME)
        return;
    struct candidate *candidates = contest->candidates.items;
    int64_t *scores = memory_zeroed(count, sizeof *scores);
    for (size_t i = 0; i < count; i++)
        scores[i] = score_of(contest, candidates[i].key, &candidates[i].figures);
    memory_sort(scores, count, sizeof *scores, compare_scores);
    contest->threshold = scores[contest->spec->limit - 1];
    free(scores);
    contest->candidates.count = 0;
    for (size_t i = 0; i < count; i++)
        if (score_of(contest, candidates[i].key, &candidates[i].figures) >= contest->threshold)
            candidates[contest->candidates.count++] = candidates[i];
}

/* When narrowed, keys must come in rising order. */
static void enter(void *context, uint32_t key, const struct figures *figures)
{
    struct contest *contest = context;
    const struct ids *matches = &contest->matches;
    while (contest->next < matches->count && matches->items[contest->next] < key)
        contest->next++;
    if (contest->is_narrowed && (contest->next == matches->count || matches->items[contest->next] != key))
        return;
    contest->ranking.count++;
    contest->ranking.self_us += figures->self_us;
    if (score_of(contest, key, figures) < contest->threshold)
        return;
    if (contest->candidates.count == contest->candidates.capacity) {
        thin_out(contest);
        VECTOR_RESERVE(&contest->candidates, 2 * contest->candidates.count + 256);
    }
    VECTOR_PUSH(&contest->candidates, (struct candidate){key, *figures});
}

static void enter_stored(struct contest *contest)
{
    const struct rank_spec *spec = contest->spec;
    struct store *store = contest->selection->database->store;
    if (contest->is_narrowed && contest->matches.count <= MOST_SINGLE_TOTALS) {
        for (size_t i = 0; i < contest->matches.count; i++)
            store_visit_total(store, spec->span_kind, contest->matches.items[i], enter, contest);
        return;
    }
    if (!contest->is_narrowed && spec->order == ORDER_BY_TOTAL)
        store_visit_top_totals(store, spec->span_kind, spec->limit, enter, contest);
    if (!contest->candidates.count) {
        store_visit_totals(store, spec->span_kind, enter, contest);
        return;
    }
    const struct span_kind_sums sums = store_span_kind_sums(store, spec->span_kind);
    contest->ranking.count = sums.names;
    contest->ranking.self_us = sums.self_us;
}

static void enter_folded(struct contest *contest)
{
    struct tally tally = {.span_kind = contest->spec->span_kind, .groups = contest->groups};
    selection_fold(contest->selection, &tally);
    for (uint32_t key = 1; key < tally.rows.count; key++)
        if (tally.rows.items[key].units)
            enter(contest, key, &tally.rows.items[key]);
    tally_release(&tally);
}

static int compare_rows(const void *a, const void *b, void *context)
{
    const struct rank_row *left = a;
    const struct rank_row *right = b;
    const int by_score = compare_i64(score_of(context, right->key, &right->figures),
                                     score_of(context, left->key, &left->figures));
    const int by_name = by_score ? by_score : strcmp(left->name, right->name);
    /* Constructor variants demangle to one name. */
    return by_name ? by_name : compare_i64(right->figures.total_us, left->figures.total_us);
}

static void sort_and_cut(struct contest *contest)
{
    struct ranking *ranking = &contest->ranking;
    if (ranking->rows.count)
        qsort_r(ranking->rows.items, ranking->rows.count, sizeof *ranking->rows.items, compare_rows, contest);
    if (ranking->rows.count > (size_t)contest->spec->limit) {
        ranking->rows.count = (size_t)contest->spec->limit;
        contest->worst = ranking->rows.items[ranking->rows.count - 1];
    }
}

/* Names come in key order. However many are tied, only those that can still make the top are kept. */
static void name_candidate(void *context, uint32_t key, struct slice name)
{
    struct contest *contest = context;
    while (contest->candidates.items[contest->next].key < key)
        contest->next++;
    struct rank_row row = {name.bytes, key, contest->candidates.items[contest->next].figures, FIGURE_UNKNOWN};
    if (contest->worst.name && compare_rows(&row, &contest->worst, contest) > 0)
        return;
    row.name = arena_copy(contest->query->arena, name.bytes, name.length);
    VECTOR_PUSH(&contest->ranking.rows, row);
    if (contest->ranking.rows.count > 2 * (size_t)contest->spec->limit)
        sort_and_cut(contest);
}

static int compare_keys(const void *a, const void *b)
{
    return compare_i64(((const struct candidate *)a)->key, ((const struct candidate *)b)->key);
}

static void name_winners(struct contest *contest)
{
    struct ids keys = {0};
    thin_out(contest);
    if (contest->spec->order == ORDER_BY_TOTAL)
        VECTOR_SORT(&contest->candidates, compare_keys); /* The index gives them by time. */
    for (size_t i = 0; i < contest->candidates.count; i++)
        VECTOR_PUSH(&keys, contest->candidates.items[i].key);
    contest->next = 0;
    database_visit_names(contest->selection->database, contest->spec->span_kind, contest->spec->grouping,
                         &keys, NULL, name_candidate, contest);
    sort_and_cut(contest);
    for (size_t i = 0; i < contest->ranking.rows.count; i++)
        contest->ranking.rows.items[i].dependents =
            dependents_of(contest, contest->ranking.rows.items[i].key);
    free(keys.items);
}

struct ranking ranking_make(struct query *query, struct selection *selection, const struct rank_spec *spec)
{
    struct contest contest = {.query = query, .selection = selection, .spec = spec, .threshold = INT64_MIN};
    const bool is_stored = selection->is_current && spec->grouping == GROUP_NONE;
    contest.has_dependents =
        spec->span_kind == SPAN_HEADER && (!is_stored || spec->order == ORDER_BY_DEPENDENTS);
    if (spec->grouping != GROUP_NONE)
        contest.groups = database_groups(selection->database, spec->span_kind, spec->grouping, query->arena);
    if (!is_stored || contest.has_dependents)
        selection_load(query, selection);
    if (contest.has_dependents)
        contest.dependents = selection_dependents(query, selection, contest.groups);
    narrow(&contest);
    if (is_stored)
        enter_stored(&contest);
    else
        enter_folded(&contest);
    name_winners(&contest);
    free(contest.matches.items);
    free(contest.candidates.items);
    arena_adopt(query->arena, contest.ranking.rows.items);
    return contest.ranking;
}
