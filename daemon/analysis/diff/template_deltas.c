#include "analysis/diff/template_deltas.h"

void template_sides_add(struct template_sides *sides, const struct pair *pair)
{
    const struct ids *present = &pair->present[SPAN_TEMPLATE];
    VECTOR_EXTEND(&sides->bits, pair->items[SPAN_TEMPLATE].count);
    for (size_t i = 0; i < present->count; i++)
        for (enum side side = OLD; side < SIDE_COUNT; side++)
            if (pair_item(pair, SPAN_TEMPLATE, present->items[i])->ids[side])
                sides->bits.items[present->items[i]] |= 1U << side;
}

static bool is_on_one_side(const struct template_sides *sides, const struct template_delta *delta)
{
    assert(delta->number < sides->bits.count);
    return sides->bits.items[delta->number] == 1U << template_delta_side(delta);
}

static struct digest key_of(const struct template_delta *delta)
{
    return digest_pair(delta->cause, (uint64_t)delta->number * SIDE_COUNT + template_delta_side(delta));
}

void template_deltas_confirm(struct causes *causes, const struct template_sides *sides)
{
    enum { LEAST_UNITS = 3 };
    struct map counts = {0};
    struct template_delta *const end = VECTOR_END(&causes->templates);
    for (const struct template_delta *delta = causes->templates.items; delta < end; delta++)
        map_put(&counts, key_of(delta), map_get(&counts, key_of(delta)) + 1);
    for (struct template_delta *delta = causes->templates.items; delta < end; delta++) {
        struct cause *cause = &causes->items[delta->cause];
        const int64_t units = map_get(&counts, key_of(delta));
        /* One that only load pushed over clang's threshold shows in few units, or on both sides of the diff.
         */
        if (!delta->is_certain && units >= LEAST_UNITS && 4 * units >= 3 * cause->units &&
            (!delta->is_one_sided || is_on_one_side(sides, delta))) {
            delta->is_certain = true;
            cause->delta.certain_us += delta->change_us;
            cause->delta.uncertain_us -= delta->change_us;
        }
    }
    map_release(&counts);
}

void template_deltas_keep_candidates(struct causes *causes, const struct template_sides *sides)
{
    size_t kept = 0;
    for (size_t i = 0; i < causes->templates.count; i++) {
        const struct template_delta delta = causes->templates.items[i];
        const int64_t cause_us = causes->items[delta.cause].delta_us;
        if (cause_us && (cause_us > 0) == (delta.change_us > 0) &&
            (delta.is_certain || is_on_one_side(sides, &delta)))
            causes->templates.items[kept++] = delta;
    }
    causes->templates.count = kept;
}

void template_deltas_name_causes(struct causes *causes)
{
    struct map indices = {0};
    int64_t *sums_us = memory_zeroed(causes->templates.count, sizeof *sums_us); /* By cause and template. */
    int64_t *largest_us = memory_zeroed(causes->count, sizeof *largest_us);
    for (size_t i = 0; i < causes->templates.count; i++) {
        const struct template_delta *delta = &causes->templates.items[i];
        assert(delta->template_name);
        struct cause *cause = &causes->items[delta->cause];
        const struct digest key = digest_of(delta->template_name, strlen(delta->template_name), delta->cause);
        const int64_t sum_us = sums_us[map_intern_index(&indices, key, indices.count)] +=
            llabs(delta->change_us);
        if (sum_us > largest_us[delta->cause] && sum_us > llabs(cause->delta_us) / 10) {
            largest_us[delta->cause] = sum_us;
            cause->name = delta->template_name;
        }
    }
    map_release(&indices);
    free(sums_us);
    free(largest_us);
}
