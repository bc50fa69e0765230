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

struct trend_rows trend_choose_rows(const struct builds *builds, struct arena *arena)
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
        } else if (is_wanted && build->units) {
            if (is_commit(build))
                map_put_index(&by_commit, digest_text(build->commit), rows.count);
            VECTOR_PUSH(&rows, (struct trend_row){build, build->id, .total_us = build->total_us});
        }
    }
    map_release(&by_commit);
    if (rows.count)
        memory_sort(rows.items + 1, rows.count - 1, sizeof *rows.items, compare_first_builds);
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

/* The index of the row that was first built before this one, or MAP_NO_INDEX. */
static size_t find_earlier(const struct trend_rows *rows, const struct trend_row *row)
{
    size_t nearest = MAP_NO_INDEX;
    for (size_t i = (size_t)(row - rows->items) + 1; i < rows->count; i++) {
        if (rows->items[i].first_build > row->first_build)
            continue;
        if (text_same(rows->items[i].build->branch, row->build->branch))
            return i;
        nearest = nearest == MAP_NO_INDEX ? i : nearest;
    }
    return nearest;
}

/* For each row, the index of the one before it on its line, or MAP_NO_INDEX. */
static size_t *link_rows(const struct trend_rows *rows, const struct commit_parents *parents,
                         struct arena *arena)
{
    size_t *before = arena_alloc(arena, rows->count, sizeof *before);
    struct map rows_by_commit = index_by_commit(rows);
    struct map parents_by_commit = {0};
    for (size_t i = 0; i < parents->count; i++)
        map_put_index(&parents_by_commit, digest_text(parents->items[i].commit), i);
    for (size_t i = 0; i < rows->count; i++) {
        const struct trend_row *row = &rows->items[i];
        before[i] = find_ancestor(row->build, &rows_by_commit, parents, &parents_by_commit);
        if (before[i] == MAP_NO_INDEX && !(parents->count && is_commit(row->build)))
            before[i] = find_earlier(rows, row);
    }
    map_release(&rows_by_commit);
    map_release(&parents_by_commit);
    return before;
}

/* The last of the first row's descendants, taking the latest built at each fork. */
static size_t find_tip(const size_t *before, size_t count, struct arena *arena)
{
    size_t *after = arena_alloc(arena, count, sizeof *after); /* 0 for none. */
    for (size_t i = count; i-- > 1;)
        if (before[i] != MAP_NO_INDEX)
            after[before[i]] = i;
    size_t tip = 0;
    while (after[tip])
        tip = after[tip];
    return tip;
}

void trend_follow_line(struct trend_rows *rows, const struct commit_parents *parents, int64_t limit,
                       struct arena *arena)
{
    if (!rows->count)
        return;
    const size_t *before = link_rows(rows, parents, arena);
    const bool is_detached = parents->count && !rows->items[0].build->branch;
    struct trend_rows line = {0};
    for (size_t i = is_detached ? find_tip(before, rows->count, arena) : 0;
         i != MAP_NO_INDEX && (int64_t)line.count < min_i64(limit, (int64_t)rows->count); i = before[i])
        VECTOR_PUSH(&line, rows->items[i]);
    *rows = line;
    arena_adopt(arena, line.items);
}

bool trend_is_real_change(const struct comparison *comparison, int64_t old_us, int64_t change_us)
{
    const int64_t threshold_us = max_i64(old_us * SUBJECT_THRESHOLD_PERCENT / 100, SUBJECT_THRESHOLD_US);
    /* With no cause of about that size, the subject was only unlucky with load. */
    const bool is_explained =
        comparison->causes.count && 4 * llabs(comparison->causes.items[0].delta_us) > llabs(change_us);
    return llabs(change_us) > threshold_us && is_explained;
}
