#include "analysis/top_k.h"

#include <assert.h>

enum { LEAST_CANDIDATES = 256 };

static int64_t score_of(const struct top_k *top, const struct rank_row *row)
{
    const struct figures *figures = &row->figures;
    const int64_t scores[ORDER_BY_NAME + 1] = {figures->total_us, figures->self_us, figures->wall_us,
                                               figures->count,    figures->units,   row->dependents};
    return scores[top->order];
}

static int compare_scores(const void *a, const void *b)
{
    return compare_i64(*(const int64_t *)b, *(const int64_t *)a);
}

/* Keeps those that reach the score of the last place, ties too. */
static void drop_low_candidates(struct top_k *top)
{
    const size_t count = top->candidates.count;
    if (count <= top->limit || top->order == ORDER_BY_NAME)
        return;
    struct rank_row *candidates = top->candidates.items;
    int64_t *scores = memory_zeroed(count, sizeof *scores);
    for (size_t i = 0; i < count; i++)
        scores[i] = score_of(top, &candidates[i]);
    memory_sort(scores, count, sizeof *scores, compare_scores);
    top->least_score = scores[top->limit - 1];
    top->is_full = true;
    free(scores);
    top->candidates.count = 0;
    for (size_t i = 0; i < count; i++)
        if (score_of(top, &candidates[i]) >= top->least_score)
            candidates[top->candidates.count++] = candidates[i];
}

static bool is_allowed(struct top_k *top, uint32_t key)
{
    const struct ids *allowed = top->allowed;
    while (allowed && top->next < allowed->count && allowed->items[top->next] < key)
        top->next++;
    return !allowed || (top->next < allowed->count && allowed->items[top->next] == key);
}

void top_k_add(void *top_k, uint32_t key, const struct figures *figures)
{
    struct top_k *top = top_k;
    if (!is_allowed(top, key))
        return;
    top->ranking.count++;
    top->ranking.self_us += figures->self_us;
    const int64_t dependents = key < top->dependents.count ? top->dependents.items[key] : 0;
    const struct rank_row row = {NULL, key, *figures, dependents ? dependents : FIGURE_UNKNOWN};
    if (top->is_full && score_of(top, &row) < top->least_score)
        return;
    if (top->candidates.count == top->candidates.capacity) {
        drop_low_candidates(top);
        VECTOR_RESERVE(&top->candidates, 2 * top->candidates.count + LEAST_CANDIDATES);
    }
    VECTOR_PUSH(&top->candidates, row);
}

struct scored_key {
    int64_t score;
    uint32_t key;
};

static int compare_scored_keys(const void *a, const void *b)
{
    const struct scored_key *left = a;
    const struct scored_key *right = b;
    return left->score != right->score ? compare_i64(right->score, left->score)
                                       : compare_i64(left->key, right->key);
}

struct ids top_k_slowest(const struct top_k *top, size_t count)
{
    struct scored_key *scored = memory_zeroed(top->candidates.count + 1, sizeof *scored);
    for (size_t i = 0; i < top->candidates.count; i++)
        scored[i] =
            (struct scored_key){top->candidates.items[i].figures.total_us, top->candidates.items[i].key};
    count = memory_sort_first(scored, top->candidates.count, sizeof *scored, count, compare_scored_keys);
    const struct ids keys = {arena_alloc(top->arena, count, sizeof(uint32_t)), count, count};
    for (size_t i = 0; i < count; i++)
        keys.items[i] = scored[i].key;
    free(scored);
    return keys;
}

void top_k_keep(struct top_k *top, const bool *is_kept, size_t key_count)
{
    size_t kept = 0;
    for (const struct rank_row *row = top->candidates.items; row < VECTOR_END(&top->candidates); row++)
        if (row->key < key_count && is_kept[row->key])
            top->candidates.items[kept++] = *row;
    top->candidates.count = kept;
}

static int compare_keys(const void *a, const void *b)
{
    return compare_i64(((const struct rank_row *)a)->key, ((const struct rank_row *)b)->key);
}

struct ids top_k_finalists(struct top_k *top)
{
    drop_low_candidates(top);
    VECTOR_SORT(&top->candidates, compare_keys);
    const size_t count = top->candidates.count;
    const struct ids keys = {arena_alloc(top->arena, count, sizeof(uint32_t)), count, count};
    for (size_t i = 0; i < count; i++)
        keys.items[i] = top->candidates.items[i].key;
    top->next = 0;
    return keys;
}

static int compare_rows(const void *a, const void *b, void *top)
{
    const struct rank_row *left = a;
    const struct rank_row *right = b;
    const int by_score = compare_i64(score_of(top, right), score_of(top, left));
    const int by_name = by_score ? by_score : strcmp(left->name, right->name);
    /* Constructor variants demangle to one name. */
    return by_name ? by_name : compare_i64(right->figures.total_us, left->figures.total_us);
}

static void sort_and_cut(struct top_k *top)
{
    struct ranking *ranking = &top->ranking;
    if (ranking->rows.count)
        qsort_r(ranking->rows.items, ranking->rows.count, sizeof *ranking->rows.items, compare_rows, top);
    if (ranking->rows.count > top->limit) {
        ranking->rows.count = top->limit;
        top->last_row = ranking->rows.items[top->limit - 1];
    }
}

/* However many are tied, only those that can still make the top are kept. */
void top_k_name(void *top_k, uint32_t key, struct slice name)
{
    struct top_k *top = top_k;
    while (top->next < top->candidates.count && top->candidates.items[top->next].key < key)
        top->next++;
    assert(top->next < top->candidates.count && top->candidates.items[top->next].key == key);
    struct rank_row row = top->candidates.items[top->next];
    row.name = name.bytes;
    if (top->last_row.name && compare_rows(&row, &top->last_row, top) > 0)
        return;
    row.name = arena_copy(top->arena, name.bytes, name.length);
    VECTOR_PUSH(&top->ranking.rows, row);
    if (top->ranking.rows.count > 2 * top->limit)
        sort_and_cut(top);
}

struct ranking top_k_finish(struct top_k *top)
{
    sort_and_cut(top);
    free(top->candidates.items);
    arena_adopt(top->arena, top->ranking.rows.items);
    return top->ranking;
}
