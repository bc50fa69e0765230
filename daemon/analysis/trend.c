#include "analysis/trend.h"

/* One header, template or unit is noisier than a whole project. */
enum { SUBJECT_THRESHOLD_PERCENT = 20, SUBJECT_THRESHOLD_US = 10000 };

static bool is_commit(const struct build *build)
{
    return build->commit && !build->is_dirty;
}

static int compare_first_builds(const void *a, const void *b)
{
    return compare_i64(((const struct trend_row *)b)->first_build,
                       ((const struct trend_row *)a)->first_build);
}

struct trend_rows trend_choose_rows(const struct builds *builds, int64_t limit, struct arena *arena)
{
    bool has_commits = false;
    for (size_t i = 0; i < builds->count; i++)
        has_commits |= is_commit(&builds->items[i]);
    struct trend_rows rows = {0};
    struct map by_commit = {0};
    for (const struct build *build = builds->items; build < VECTOR_END(builds); build++) {
        const size_t index =
            is_commit(build) ? map_get_index(&by_commit, digest_text(build->commit)) : MAP_NO_INDEX;
        const bool is_wanted =
            !rows.count || (!build->gaps && !build->outdated && (is_commit(build) || !has_commits));
        if (index < rows.count) {
            rows.items[index].first_build = build->id;
        } else if (is_wanted && build->units && (int64_t)rows.count < limit) {
            if (is_commit(build))
                map_put_index(&by_commit, digest_text(build->commit), rows.count);
            VECTOR_PUSH(&rows, (struct trend_row){build, build->id, .total_us = build->total_us});
        }
    }
    map_release(&by_commit);
    VECTOR_SORT(&rows, compare_first_builds);
    arena_adopt(arena, rows.items);
    return rows;
}

static struct map index_by_commit(const struct trend_rows *rows)
{
    struct map by_commit = {0};
    for (size_t i = 0; i < rows->count; i++)
        if (is_commit(rows->items[i].build))
            map_put_index(&by_commit, digest_text(rows->items[i].build->commit), i);
    return by_commit;
}

void trend_order_rows(struct trend_rows *rows, const struct strings *commits, struct arena *arena)
{
    struct trend_row *sorted = arena_alloc(arena, commits->count, sizeof *sorted);
    struct map by_commit = index_by_commit(rows);
    struct ids places = {0};
    for (size_t i = 0; i < commits->count; i++) {
        const size_t index = map_get_index(&by_commit, digest_text(commits->items[i]));
        if (index != MAP_NO_INDEX) {
            assert(!rows->items[index].baseline);
            sorted[places.count] = rows->items[index];
            VECTOR_PUSH(&places, (uint32_t)index);
        }
    }
    ids_sort(&places);
    for (size_t i = 0; i < places.count; i++)
        rows->items[places.items[i]] = sorted[i];
    free(places.items);
    map_release(&by_commit);
}

/* The index of its row, or MAP_NO_INDEX. A build with edits descends from its own commit. */
static size_t find_ancestor(const struct build *build, const struct map *rows_by_commit,
                            const struct commit_parents *parents, const struct map *parents_by_commit)
{
    struct digest commit = digest_optional_text(build->commit);
    size_t found = build->is_dirty ? map_get_index(rows_by_commit, commit) : MAP_NO_INDEX;
    for (size_t steps = 0; found == MAP_NO_INDEX && steps < parents->count; steps++) {
        const size_t index = map_get_index(parents_by_commit, commit);
        if (index == MAP_NO_INDEX || !parents->items[index].parent)
            break;
        commit = digest_text(parents->items[index].parent);
        found = map_get_index(rows_by_commit, commit);
    }
    return found;
}

void trend_find_baselines(struct trend_rows *rows, const struct commit_parents *parents)
{
    struct map rows_by_commit = index_by_commit(rows);
    struct map parents_by_commit = {0};
    for (size_t i = 0; i < parents->count; i++)
        map_put_index(&parents_by_commit, digest_text(parents->items[i].commit), i);
    struct trend_row *const end = VECTOR_END(rows);
    for (struct trend_row *row = rows->items; row < end; row++) {
        const size_t ancestor = find_ancestor(row->build, &rows_by_commit, parents, &parents_by_commit);
        row->baseline = ancestor == MAP_NO_INDEX ? NULL : &rows->items[ancestor];
        for (struct trend_row *older = row + 1; !row->baseline && older < end; older++)
            row->baseline = text_same(older->build->branch, row->build->branch) ? older : NULL;
        if (!row->baseline && !parents->count && row + 1 < end)
            row->baseline = row + 1;
    }
    map_release(&rows_by_commit);
    map_release(&parents_by_commit);
}

bool trend_is_real_change(const struct comparison *comparison, int64_t old_us, int64_t change_us)
{
    const int64_t threshold_us = max_i64(old_us * SUBJECT_THRESHOLD_PERCENT / 100, SUBJECT_THRESHOLD_US);
    /* With no cause of about that size, the subject was only unlucky with load. */
    const bool is_explained =
        comparison->causes.count && 4 * llabs(comparison->causes.items[0].delta_us) > llabs(change_us);
    return llabs(change_us) > threshold_us && is_explained;
}
