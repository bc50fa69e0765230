#include "commands/history/partners.h"

#include "buildtally/file.h"
#include "model/pack.h"

/* A unit is known by its trace. Failing that it may have moved to another target, or to another folder, or
 * have been renamed, which leaves the counts of its events as they were. */
enum identity { BY_TRACE, BY_SOURCE, BY_FILE_NAME, BY_WORK, IDENTITY_COUNT };

/* A unit that was renamed and edited may have this much more or less work. */
enum { SIMILAR_PERCENT = 5 };

struct work_done {
    uint64_t digest; /* Of the counts, without the events' numbers, which differ between databases. */
    int64_t events;
};

static struct work_done work_of(struct store *store, const struct compile *compile)
{
    struct pack_reader reader = unpack_begin(SPAN_PASS, store_spans(store, compile->id, SPAN_PASS));
    struct work_done work = {0};
    for (struct record record; unpack_record(&reader, &record);) {
        if (!record.is_from_spans && record.event != EVENT_SOURCE) {
            work.digest += digest_pair((uint64_t)record.count, 0).low;
            work.events += record.count;
        }
    }
    if (unpack_failed(&reader))
        store_report_damage(store);
    return work;
}

static struct digest identity_of(const struct state_entry *entry, enum identity identity)
{
    if (identity == BY_TRACE || !entry->source)
        return digest_text(entry->trace);
    return digest_text(identity == BY_SOURCE ? entry->source : path_base(entry->source));
}

/* Equal counts only suggest a pair, whose dependencies then show what really differs. */
static struct digest key_of(const struct selection *state, size_t position, enum identity identity)
{
    const struct state_entry *entry = &state->units.items[position];
    return identity == BY_WORK && entry->compile.inputs
               ? digest_pair(work_of(state->database->store, &entry->compile).digest, 0)
               : identity_of(entry, identity);
}

struct leftover {
    uint64_t target;
    int64_t events;
    uint32_t position;
};

struct leftovers {
    struct leftover *items;
    size_t count, capacity;
};

static int compare_leftovers(const void *a, const void *b)
{
    const struct leftover *left = a;
    const struct leftover *right = b;
    const int64_t ranks[][2] = {{(int64_t)left->target, (int64_t)right->target},
                                {left->events, right->events},
                                {left->position, right->position}};
    return compare_pairs(ranks, COUNT_OF(ranks));
}

static void add_leftover(struct leftovers *list, const struct selection *state, uint32_t position)
{
    const struct state_entry *entry = &state->units.items[position];
    if (entry->compile.inputs)
        VECTOR_PUSH(list,
                    (struct leftover){digest_optional_text(entry->target).low,
                                      work_of(state->database->store, &entry->compile).events, position});
}

/* Priced as an edit, such a pair costs what differs. Priced apart, it would cost the noise of two whole
 * compiles. */
static void pair_similar(const struct selection *old, const struct selection *new, bool *is_matched,
                         uint32_t *partners)
{
    struct leftovers gone = {0};
    struct leftovers come = {0};
    for (uint32_t i = 0; i < old->units.count; i++)
        if (!is_matched[i])
            add_leftover(&gone, old, i);
    for (uint32_t i = 0; gone.count && i < new->units.count; i++)
        if (!partners[i])
            add_leftover(&come, new, i);
    VECTOR_SORT(&gone, compare_leftovers);
    VECTOR_SORT(&come, compare_leftovers);
    for (size_t i = 0, j = 0; i < gone.count && j < come.count;) {
        const struct leftover *was = &gone.items[i];
        const struct leftover *is = &come.items[j];
        const bool are_similar = was->target == is->target &&
                                 llabs(is->events - was->events) < was->events / 100 * SIMILAR_PERCENT;
        const bool is_old_first = compare_leftovers(was, is) < 0;
        if (are_similar) {
            partners[is->position] = was->position + 1;
            is_matched[was->position] = true;
        }
        i += are_similar || is_old_first;
        j += are_similar || !is_old_first;
    }
    free(gone.items);
    free(come.items);
}

uint32_t *partners_find(const struct selection *old, const struct selection *new, bool *is_matched,
                        struct arena *arena)
{
    uint32_t *partners = arena_alloc(arena, new->units.count, sizeof *partners);
    for (enum identity identity = BY_TRACE; identity < IDENTITY_COUNT; identity++) {
        struct map free_units = {0};
        for (uint32_t i = 0; i < old->units.count; i++)
            if (!is_matched[i])
                map_intern(&free_units, key_of(old, i, identity), i + 1);
        for (size_t i = 0; free_units.count && i < new->units.count; i++) {
            const uint32_t partner = partners[i] ? 0 : map_get(&free_units, key_of(new, i, identity));
            if (partner && !is_matched[partner - 1]) {
                partners[i] = partner;
                is_matched[partner - 1] = true;
            }
        }
        map_release(&free_units);
    }
    pair_similar(old, new, is_matched, partners);
    return partners;
}

struct map partners_index_gaps(const struct selection *state)
{
    struct map gaps = {0};
    for (uint32_t i = 0; i < state->left_out.count; i++)
        for (enum identity identity = BY_TRACE; identity <= BY_SOURCE; identity++)
            if (unit_status_is_gap(state->left_out.items[i].status))
                map_put(&gaps, identity_of(&state->left_out.items[i], identity), i + 1);
    return gaps;
}

uint32_t partners_find_gap(const struct map *gaps, const struct state_entry *entry)
{
    const uint32_t position = map_get(gaps, identity_of(entry, BY_TRACE));
    return position ? position : map_get(gaps, identity_of(entry, BY_SOURCE));
}
