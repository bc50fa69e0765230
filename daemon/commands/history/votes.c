/* Instantiations near clang's threshold come and go by chance, so no one unit can say which template is new.
 */
#include "commands/history/compare.h"

/* A template that explains less than this part of a cause does not stand for it. */
enum { LEAST_PART = 10 };

static struct digest ballot_of(const struct vote *vote)
{
    return digest_pair(vote->cause, (uint64_t)vote->number * 2 + (vote->change_us > 0));
}

/* One that only crossed clang's threshold under load has been seen on the other side of some unit, or is not
 * seen in nearly all of them. */
static bool is_borne_out(const struct comparison *comparison, const struct vote *vote, int64_t units)
{
    enum { LEAST_UNITS = 3 };
    const bool is_new_to_all =
        comparison->pair.sides_by_template.items[vote->number] != (1U << OLD | 1U << NEW);
    return units >= LEAST_UNITS && 4 * units >= 3 * comparison->causes.items[vote->cause - 1].units &&
           (is_new_to_all || !vote->is_one_sided);
}

void comparison_credit_instantiations(struct comparison *comparison)
{
    struct map units = {0};
    struct vote *const end = VECTOR_END(&comparison->votes);
    for (const struct vote *vote = comparison->votes.items; vote < end; vote++)
        map_put(&units, ballot_of(vote), map_get(&units, ballot_of(vote)) + 1);
    for (struct vote *vote = comparison->votes.items; vote < end; vote++) {
        struct price *price = &comparison->causes.items[vote->cause - 1].price;
        if (!vote->is_priced && is_borne_out(comparison, vote, map_get(&units, ballot_of(vote)))) {
            vote->is_priced = true;
            price->clear_us += vote->change_us;
            price->vague_us -= vote->change_us;
        }
    }
    map_release(&units);
}

struct election {
    struct comparison *comparison;
    struct map positions; /* Of each cause's groups, in `sums_us`. */
    VECTOR(int64_t) sums_us;
    int64_t *leading_us; /* By cause. */
    struct buffer scratch;
};

static void count_vote(struct election *election, const struct vote *vote)
{
    struct comparison *comparison = election->comparison;
    struct cause *cause = &comparison->causes.items[vote->cause - 1];
    const enum side side = vote->change_us > 0 ? NEW : OLD;
    const bool is_one_sided = comparison->pair.sides_by_template.items[vote->number] == 1U << side;
    if ((cause->delta_us > 0) != (side == NEW) || !cause->delta_us || !(is_one_sided || vote->is_priced))
        return;
    struct arena arena = {0};
    struct slice groups[SYMBOL_GROUP_COUNT];
    symbol_groups(
        slice_of(database_name(comparison->pair.lookups[side]->database, SPAN_TEMPLATE, vote->id, &arena)),
        &election->scratch, groups);
    const struct slice group = groups[SYMBOL_TEMPLATE];
    const uint32_t position =
        map_intern(&election->positions, digest_of(group.bytes, group.length, vote->cause),
                   (uint32_t)election->positions.count + 1);
    VECTOR_EXTEND(&election->sums_us, (size_t)position + 1);
    const int64_t sum_us = election->sums_us.items[position] += llabs(vote->change_us);
    if (sum_us > election->leading_us[vote->cause - 1] && sum_us > llabs(cause->delta_us) / LEAST_PART) {
        election->leading_us[vote->cause - 1] = sum_us;
        if (!slice_is(group, cause->name))
            cause->name = arena_copy(comparison->query->arena, group.bytes, group.length);
    }
    arena_release(&arena);
}

void comparison_name_instantiations(struct comparison *comparison)
{
    struct election election = {comparison,
                                .leading_us = memory_zeroed(comparison->causes.count, sizeof(int64_t))};
    for (size_t i = 0; i < comparison->votes.count; i++)
        count_vote(&election, &comparison->votes.items[i]);
    map_release(&election.positions);
    free(election.sums_us.items);
    free(election.leading_us);
    free(election.scratch.items);
}
