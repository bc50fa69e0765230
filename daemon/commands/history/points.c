#include "commands/history/points.h"

#include "base/map.h"
#include "commands/listing.h"
#include "commands/revision.h"

static bool is_commit(const struct build *build)
{
    return build->commit && !build->is_dirty;
}

static struct points list_points(struct query *query, const struct builds *builds, int64_t limit)
{
    bool has_commits = false;
    for (size_t i = 0; i < builds->count; i++)
        has_commits |= is_commit(&builds->items[i]);
    struct points points = {0};
    struct map positions = {0};
    for (const struct build *build = builds->items; build < VECTOR_END(builds); build++) {
        const uint32_t position = is_commit(build) ? map_get(&positions, digest_text(build->commit)) : 0;
        const bool is_wanted =
            !points.count || (!build->gaps && !build->outdated && (is_commit(build) || !has_commits));
        if (position) {
            points.items[position - 1].first_build = build->id;
        } else if (is_wanted && build->units && (int64_t)points.count < limit) {
            VECTOR_PUSH(&points, (struct point){build, build->id, .total_us = build->total_us});
            if (is_commit(build))
                map_put(&positions, digest_text(build->commit), (uint32_t)points.count);
        }
    }
    map_release(&positions);
    arena_adopt(query->arena, points.items);
    return points;
}

static int compare_first_builds(const void *a, const void *b)
{
    return compare_i64(((const struct point *)b)->first_build, ((const struct point *)a)->first_build);
}

/* The position of each commit's point, from 1. */
static struct map index_points(const struct points *points)
{
    struct map positions = {0};
    for (uint32_t i = 0; i < points->count; i++)
        if (is_commit(points->items[i].build))
            map_put(&positions, digest_text(points->items[i].build->commit), i + 1);
    return positions;
}

/* Puts the points of `commits` in that order, in the places that they held. */
static void rearrange(struct points *points, const struct strings *commits, struct arena *arena)
{
    struct point *sorted = arena_alloc(arena, commits->count, sizeof *sorted);
    struct map positions = index_points(points);
    struct ids places = {0};
    for (size_t i = 0; i < commits->count; i++) {
        const uint32_t position = map_get(&positions, digest_text(commits->items[i]));
        if (position) {
            sorted[places.count] = points->items[position - 1];
            VECTOR_PUSH(&places, position - 1);
        }
    }
    ids_sort(&places);
    for (size_t i = 0; i < places.count; i++)
        points->items[places.items[i]] = sorted[i];
    free(places.items);
    map_release(&positions);
}

/* What git knows of the way back from each commit. */
struct lineage {
    struct strings lines; /* "ID PARENT..." */
    struct map by_commit; /* Positions in `lines`, from 1. */
};

static struct digest first_word(const char *line)
{
    return digest_of(line, strcspn(line, " "), 0);
}

/* An old commit that was built late, as a baseline or while bisecting, did not undo the later ones. Points
 * that git cannot date keep their places. */
static struct lineage order_by_git(struct points *points, struct repository repository, struct arena *arena)
{
    struct lineage lineage = {0};
    struct strings commits = {0};
    struct strings sorted = {0};
    struct error ignored; /* The order of the builds then has to serve. */
    for (size_t i = 0; i < points->count; i++)
        if (points->items[i].build->commit)
            VECTOR_PUSH(&commits, points->items[i].build->commit);
    if (commits.count > 1 && git_sort_commits(repository, &commits, &sorted, arena, &ignored) &&
        sorted.count > 1) {
        rearrange(points, &sorted, arena);
        (void)git_list_parents(repository, &sorted, &lineage.lines, arena, &ignored);
    }
    for (uint32_t i = 0; i < lineage.lines.count; i++)
        map_put(&lineage.by_commit, first_word(lineage.lines.items[i]), i + 1);
    free(commits.items);
    return lineage;
}

/* A point with edits descends from its own commit. */
static uint32_t find_ancestor(const struct build *build, const struct lineage *lineage,
                              const struct map *positions)
{
    struct digest commit = digest_optional_text(build->commit);
    uint32_t found = build->is_dirty ? map_get(positions, commit) : 0;
    for (size_t steps = 0; !found && steps < lineage->lines.count; steps++) {
        const uint32_t line = map_get(&lineage->by_commit, commit);
        const char *parent = line ? strchr(lineage->lines.items[line - 1], ' ') : NULL;
        if (!parent)
            break;
        commit = first_word(parent + 1);
        found = map_get(positions, commit);
    }
    return found;
}

/* Where git names no ancestor, as for an export or a shallow clone, it is the point before on the same
 * branch. A branch's first is compared with whatever came before it only if git knows nothing at all. */
static void find_baselines(struct points *points, const struct lineage *lineage)
{
    struct map positions = index_points(points);
    struct point *const end = VECTOR_END(points);
    for (struct point *point = points->items; point < end; point++) {
        const uint32_t ancestor = find_ancestor(point->build, lineage, &positions);
        point->baseline = ancestor ? &points->items[ancestor - 1] : NULL;
        for (struct point *older = point + 1; !point->baseline && older < end; older++)
            point->baseline = text_same(older->build->branch, point->build->branch) ? older : NULL;
        if (!point->baseline && !lineage->lines.count && point + 1 < end)
            point->baseline = point + 1;
    }
    map_release(&positions);
}

struct points points_choose(struct query *query, const struct build_range *range, int64_t limit)
{
    const struct repository repository = revision_repository(query, range->database);
    struct points points = list_points(query, &range->builds, limit);
    VECTOR_SORT(&points, compare_first_builds);
    struct lineage lineage =
        repository.checkout ? order_by_git(&points, repository, query->arena) : (struct lineage){0};
    find_baselines(&points, &lineage);
    if (points.count > 2 && points.items[0].build->commit &&
        (!repository.checkout || (!lineage.lines.count && revision_git_problem(query))))
        reply_say(query->reply, BLOCK_NOTE,
                  "with no repository to ask, commits come in the order in which they were first built");
    map_release(&lineage.by_commit);
    return points;
}
