#include "analysis/diff/noise.h"

enum { LEAST_SPIKE_US = 1500, LEAST_CONTROL_US = 5000 };

int64_t noise_change_beyond_us(const struct noise *noise, const int64_t time_us[SIDE_COUNT], double ratio)
{
    const int64_t change_us = noise_change_us(noise, time_us[OLD], time_us[NEW]);
    const int64_t smaller_us = time_us[OLD] + min_i64(change_us, 0);
    return (double)llabs(change_us) > (ratio - 1) * (double)smaller_us + (double)noise->spike_us ? change_us
                                                                                                 : 0;
}

/* Whether this should be the same work on both sides. An unchanged file counts even with a span on only one
 * side: under load, cheap headers become slow enough to get spans, and take that time out of their
 * includer's. */
static bool is_control(const struct noise *noise, const struct changes *changes, enum span_kind span_kind,
                       uint32_t number)
{
    const struct item *item = pair_item(changes->pair, span_kind, number);
    const bool is_on_both_sides = item->time_us[OLD] && item->time_us[NEW];
    if (span_kind != SPAN_HEADER)
        return is_on_both_sides && !item->within[NEW] &&
               !(span_kind == SPAN_FUNCTION && changes->has_other_flags);
    const enum file_state state = changes_file_state(changes, number, noise->spike_us);
    /* Other flags may bring in a precompiled header, whose files are still dependencies but are not parsed.
     */
    return state == FILE_SAME ? is_on_both_sides || !changes->has_other_flags
                              : state == FILE_UNKNOWN && is_on_both_sides;
}

/* Sets the load factor from the control work, without what clearly changed by the factor so far. */
static void sum_controls(struct noise *noise, const struct changes *changes)
{
    const struct pair *pair = changes->pair;
    int64_t sums_us[SIDE_COUNT] = {0};
    /* Headers are the steadiest. With a precompiled one there are few, and the rest has to serve. */
    for (enum span_kind span_kind = SPAN_HEADER;
         span_kind <= SPAN_FUNCTION && sums_us[OLD] < pair->entries[OLD]->compile.total_us / 5; span_kind++) {
        for (size_t i = 0; i < pair->present[span_kind].count; i++) {
            const uint32_t number = pair->present[span_kind].items[i];
            const struct item *item = pair_item(pair, span_kind, number);
            const bool may_change =
                span_kind != SPAN_HEADER || changes_file_state(changes, number, noise->spike_us) != FILE_SAME;
            if (is_control(noise, changes, span_kind, number) &&
                !(may_change && noise_change_beyond_us(noise, item->time_us, CLEAR_RATIO))) {
                sums_us[OLD] += item->time_us[OLD];
                sums_us[NEW] += item->time_us[NEW];
            }
        }
    }
    const bool is_enough =
        min_i64(sums_us[OLD], sums_us[NEW]) >= LEAST_CONTROL_US && !changes->has_other_compiler;
    noise->load_factor = is_enough ? (double)sums_us[NEW] / (double)sums_us[OLD] : 1;
    noise->control_us[OLD] = is_enough ? sums_us[OLD] : 0;
    noise->control_us[NEW] = is_enough ? sums_us[NEW] : 0;
}

/* Twice the worst jump among short spans that did not change. */
static int64_t measure_spike(const struct noise *noise, const struct changes *changes)
{
    const struct pair *pair = changes->pair;
    enum { SHORT_US = 2000, LONGEST_SPIKE_US = 50000 };
    int64_t worst_us = 0;
    for (enum span_kind span_kind = SPAN_HEADER; span_kind <= SPAN_FUNCTION; span_kind++) {
        for (size_t i = 0; i < pair->present[span_kind].count; i++) {
            const uint32_t number = pair->present[span_kind].items[i];
            const struct item *item = pair_item(pair, span_kind, number);
            const int64_t jump_us = llabs(noise_change_us(noise, item->time_us[OLD], item->time_us[NEW]));
            if (min_i64(item->time_us[OLD], item->time_us[NEW]) < SHORT_US && jump_us < LONGEST_SPIKE_US &&
                is_control(noise, changes, span_kind, number))
                worst_us = max_i64(worst_us, jump_us);
        }
    }
    return max_i64(2 * worst_us, LEAST_SPIKE_US);
}

struct noise noise_measure(const struct changes *changes)
{
    enum { FIRST_GUESS_OF_SPIKE_US = 20000 };
    struct noise noise = {.load_factor = 1, .spike_us = FIRST_GUESS_OF_SPIKE_US};
    sum_controls(&noise, changes);
    sum_controls(&noise, changes); /* Now with a load factor to judge by. */
    noise.spike_us = measure_spike(&noise, changes);
    return noise;
}
