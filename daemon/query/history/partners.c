#include "query/history/partners.h"

#include "buildtally/file.h"
#include "tally/pack.h"

/* A unit is known by its trace. Failing that it may have moved to another target, or to another folder, or
 * have been renamed, which leaves the counts of its events as they were. */
enum identity { BY_TRACE, BY_SOURCE, BY_FILE_NAME, BY_WORK, IDENTITY_COUNT };

/* Without the events' numbers, which differ between databases. */
static struct digest work_of(struct store *store, const struct compile *compile)
{
    struct pack_reader reader = unpack_begin(FAMILY_PASS, store_spans(store, compile->id, FAMILY_PASS));
    uint64_t sum = 0;
    for (struct record record; unpack_record(&reader, &record);)
        if (!record.is_from_spans && record.event != EVENT_SOURCE)
            sum += digest_pair((uint64_t)record.count, 0).low;
    if (unpack_failed(&reader))
        store_report_damage(store);
    return digest_pair(sum, 0);
}

static struct digest identity_of(const struct member *member, enum identity identity)
{
    if (identity == BY_TRACE || !member->source)
        return digest_text(member->trace);
    return digest_text(identity == BY_SOURCE ? member->source : path_base(member->source));
}

/* Equal counts only suggest a pair, whose dependencies then show what really differs. */
static struct digest key_of(const struct selection *state, size_t position, enum identity identity)
{
    const struct member *member = &state->units.items[position];
    return identity == BY_WORK && member->compile.inputs ? work_of(state->database->store, &member->compile)
                                                         : identity_of(member, identity);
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
    return partners;
}

struct map partners_index_gaps(const struct selection *state)
{
    struct map gaps = {0};
    for (uint32_t i = 0; i < state->left_out.count; i++)
        for (enum identity identity = BY_TRACE; identity <= BY_SOURCE; identity++)
            if (standing_is_gap(state->left_out.items[i].standing))
                map_put(&gaps, identity_of(&state->left_out.items[i], identity), i + 1);
    return gaps;
}

uint32_t partners_find_gap(const struct map *gaps, const struct member *member)
{
    const uint32_t position = map_get(gaps, identity_of(member, BY_TRACE));
    return position ? position : map_get(gaps, identity_of(member, BY_SOURCE));
}
