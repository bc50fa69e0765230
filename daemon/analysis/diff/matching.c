#include "analysis/diff/matching.h"

#include "analysis/diff/setup.h"
#include "buildtally/file.h"

/* A unit may have moved to another target, which changes its trace's path, or to another folder, or been
 * renamed. */
enum identity { BY_TRACE, BY_SOURCE, BY_FILE_NAME, BY_WORK };

/* A unit that was renamed and edited may have this much more or less work. */
enum { SIMILAR_PERCENT = 5 };

bool work_summarise(struct slice records, struct work_summary *work)
{
    struct pack_reader reader = unpack_begin(SPAN_PASS, records);
    *work = (struct work_summary){0};
    for (struct record record; unpack_record(&reader, &record);) {
        if (!record.is_from_spans && record.event != EVENT_SOURCE) {
            /* Without the event's id, which differs between databases. */
            work->digest += digest_pair((uint64_t)record.count, 0).low;
            work->events += record.count;
        }
    }
    return !unpack_failed(&reader);
}

static struct digest identity_of(const struct state_entry *entry, enum identity identity)
{
    if (identity == BY_TRACE || !entry->source)
        return digest_text(entry->trace);
    return digest_text(identity == BY_SOURCE ? entry->source : path_base(entry->source));
}

static const struct state_entry *unit_at(const struct matching *matching, enum side side, size_t index)
{
    assert(index < matching->states[side].units.count);
    return &matching->states[side].units.items[index];
}

/* Equal counts only suggest a match, so it takes dependencies to show what really differs. A unity source or
 * a precompiled header is never another unit under a new name. */
bool matching_needs_work(const struct matching *matching, enum side side, size_t index)
{
    const struct state_entry *unit = unit_at(matching, side, index);
    return !matching->matches[side][index].other && unit->compile.inputs && unit->compile.frontend_us &&
           !unit_is_unity(unit) && !unit_is_pch(unit);
}

static struct digest key_of(const struct matching *matching, enum side side, size_t index,
                            enum identity identity)
{
    return identity == BY_WORK && matching_needs_work(matching, side, index)
               ? digest_pair(matching->matches[side][index].work.digest, 0)
               : identity_of(unit_at(matching, side, index), identity);
}

static void match(struct matching *matching, size_t old, size_t new)
{
    assert(!matching->matches[OLD][old].other && !matching->matches[NEW][new].other);
    matching->matches[OLD][old].other = unit_at(matching, NEW, new);
    matching->matches[NEW][new].other = unit_at(matching, OLD, old);
}

static void match_by(struct matching *matching, enum identity identity)
{
    struct map unmatched = {0};
    for (size_t i = 0; i < matching->states[OLD].units.count; i++)
        if (!matching->matches[OLD][i].other)
            map_intern_index(&unmatched, key_of(matching, OLD, i, identity), i);
    for (size_t i = 0; unmatched.count && i < matching->states[NEW].units.count; i++) {
        if (matching->matches[NEW][i].other)
            continue;
        const size_t old = map_get_index(&unmatched, key_of(matching, NEW, i, identity));
        if (old != MAP_NO_INDEX && !matching->matches[OLD][old].other)
            match(matching, old, i);
    }
    map_release(&unmatched);
}

struct matching matching_begin(struct diff_state old, struct diff_state new, struct arena *arena)
{
    struct matching matching = {arena, .states = {old, new}};
    for (enum side side = OLD; side < SIDE_COUNT; side++)
        matching.matches[side] =
            arena_alloc(arena, matching.states[side].units.count, sizeof(struct unit_match));
    for (enum identity identity = BY_TRACE; identity < BY_WORK; identity++)
        match_by(&matching, identity);
    return matching;
}

struct leftover {
    uint64_t target;
    int64_t events;
    uint32_t index;
};

static int compare_leftovers(const void *a, const void *b)
{
    const struct leftover *left = a;
    const struct leftover *right = b;
    const int64_t ranks[][2] = {{(int64_t)left->target, (int64_t)right->target},
                                {left->events, right->events},
                                {left->index, right->index}};
    return compare_pairs(ranks, COUNT_OF(ranks));
}

/* Compared as an edit, such a pair costs only what differs. As one unit removed and one added, it would cost
 * the noise of two whole compiles. */
static void match_similar(struct matching *matching)
{
    VECTOR(struct leftover) leftovers[SIDE_COUNT] = {0};
    for (enum side side = OLD; side < SIDE_COUNT; side++) {
        for (uint32_t i = 0; i < matching->states[side].units.count; i++)
            if (matching_needs_work(matching, side, i))
                VECTOR_PUSH(&leftovers[side],
                            (struct leftover){digest_optional_text(unit_at(matching, side, i)->target).low,
                                              matching->matches[side][i].work.events, i});
        VECTOR_SORT(&leftovers[side], compare_leftovers);
    }
    for (size_t i = 0, j = 0; i < leftovers[OLD].count && j < leftovers[NEW].count;) {
        const struct leftover *old = &leftovers[OLD].items[i];
        const struct leftover *new = &leftovers[NEW].items[j];
        const bool are_similar = old->target == new->target &&llabs(new->events - old->events) <
                                                    old->events / 100 * SIMILAR_PERCENT;
        const bool is_old_first = compare_leftovers(old, new) < 0;
        if (are_similar)
            match(matching, old->index, new->index);
        i += are_similar || is_old_first;
        j += are_similar || !is_old_first;
    }
    free(leftovers[OLD].items);
    free(leftovers[NEW].items);
}

/* The units that a state has but did not build. */
struct gaps {
    const struct state_entry *entries;
    struct map indices;
};

static struct gaps index_gaps(const struct state_entries *left_out)
{
    struct gaps gaps = {.entries = left_out->items};
    for (size_t i = 0; i < left_out->count; i++)
        for (enum identity identity = BY_TRACE; identity <= BY_SOURCE; identity++)
            if (unit_status_is_gap(left_out->items[i].status))
                map_put_index(&gaps.indices, identity_of(&left_out->items[i], identity), i);
    return gaps;
}

/* Tries each identity up to `last`. NULL for none. */
static const struct state_entry *find_gap(const struct gaps *gaps, const struct state_entry *unit,
                                          enum identity last)
{
    for (enum identity identity = BY_TRACE; identity <= last; identity++) {
        const size_t index = map_get_index(&gaps->indices, identity_of(unit, identity));
        if (index != MAP_NO_INDEX)
            return &gaps->entries[index];
    }
    return NULL;
}

/* What `side` has in place of a unit that only the other side built. A gap on both sides is not that: another
 * target has the same source, and was never built. */
static const struct state_entry *find_own_gap(const struct gaps gaps[SIDE_COUNT], enum side side,
                                              const struct state_entry *unit)
{
    const struct state_entry *gap = find_gap(&gaps[side], unit, BY_SOURCE);
    return gap && !find_gap(&gaps[!side], gap, BY_TRACE) ? gap : NULL;
}

/* One old unit of each target: if possible an unmatched one, which a new unit may have replaced. */
static struct map index_references(const struct matching *matching)
{
    struct map references = {0};
    for (size_t i = 0; i < matching->states[OLD].units.count; i++) {
        const struct digest target = digest_optional_text(unit_at(matching, OLD, i)->target);
        if (!matching->matches[OLD][i].other || map_get_index(&references, target) == MAP_NO_INDEX)
            map_put_index(&references, target, i);
    }
    return references;
}

static void list_added(struct matching *matching, const struct gaps gaps[SIDE_COUNT])
{
    struct map references = {0};
    for (size_t i = 0; i < matching->states[NEW].units.count; i++) {
        const struct state_entry *unit = unit_at(matching, NEW, i);
        if (matching->matches[NEW][i].other)
            continue;
        if (find_own_gap(gaps, OLD, unit)) {
            VECTOR_PUSH(&matching->newly_built, *unit);
            continue;
        }
        if (!references.count)
            references = index_references(matching);
        const size_t index = map_get_index(&references, digest_optional_text(unit->target));
        VECTOR_PUSH(&matching->added,
                    (struct added_unit){unit, references.count
                                                  ? unit_at(matching, OLD, index == MAP_NO_INDEX ? 0 : index)
                                                  : NULL});
    }
    map_release(&references);
}

static void list_removed(struct matching *matching, const struct gaps gaps[SIDE_COUNT])
{
    for (size_t i = 0; i < matching->states[OLD].units.count; i++) {
        if (matching->matches[OLD][i].other)
            continue;
        const struct state_entry *gap = find_own_gap(gaps, NEW, unit_at(matching, OLD, i));
        if (!gap)
            VECTOR_PUSH(&matching->removed, unit_at(matching, OLD, i));
        else if (gap->status == UNIT_OPTIONAL)
            VECTOR_PUSH(&matching->missing, *gap);
    }
}

/* A unit that was a gap in the old state too is not reported again, unless it has now failed. */
static void list_missing(struct matching *matching, const struct gaps *old_gaps)
{
    const struct state_entries *left_out = &matching->states[NEW].left_out;
    for (const struct state_entry *entry = left_out->items; entry < VECTOR_END(left_out); entry++) {
        const struct state_entry *before = find_gap(old_gaps, entry, BY_TRACE);
        const bool is_news = !before || (entry->status == UNIT_FAILED && before->status != UNIT_FAILED);
        if (is_news && unit_status_is_missed(entry->status) &&
            (entry->source || entry->status != UNIT_DAMAGED))
            VECTOR_PUSH(&matching->missing, *entry);
    }
}

void matching_finish(struct matching *matching)
{
    match_by(matching, BY_WORK);
    match_similar(matching);
    struct gaps gaps[SIDE_COUNT] = {index_gaps(&matching->states[OLD].left_out),
                                    index_gaps(&matching->states[NEW].left_out)};
    list_added(matching, gaps);
    list_removed(matching, gaps);
    list_missing(matching, &gaps[OLD]);
    map_release(&gaps[OLD].indices);
    map_release(&gaps[NEW].indices);
    arena_adopt(matching->arena, matching->added.items);
    arena_adopt(matching->arena, (void *)matching->removed.items);
    arena_adopt(matching->arena, matching->missing.items);
    arena_adopt(matching->arena, matching->newly_built.items);
}
