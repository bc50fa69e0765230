#include "analysis/diff/verdict.h"

#include "base/map.h"

int64_t verdict_threshold_us(int64_t old_total_us, double percent, int64_t least_us)
{
    const double share_us = (double)old_total_us * percent / 100;
    return max_i64(least_us, share_us < 1e18 ? (int64_t)share_us : INT64_MAX);
}

int64_t verdict_usual_threshold_us(int64_t old_total_us)
{
    return max_i64(DEFAULT_THRESHOLD_US, old_total_us * DEFAULT_THRESHOLD_PERCENT / 100);
}

enum verdict verdict_of(int64_t delta_us, int64_t threshold_us)
{
    return delta_us > threshold_us    ? VERDICT_REGRESSED
           : delta_us < -threshold_us ? VERDICT_IMPROVED
                                      : VERDICT_UNCHANGED;
}

bool baseline_is_broken(const struct build *old, const struct build *new)
{
    return old->gaps + old->outdated > new->gaps + new->outdated;
}

static uint64_t sum_fingerprints(const struct state_entries *entries)
{
    uint64_t sum = 0;
    for (const struct state_entry *entry = entries->items; entry < VECTOR_END(entries); entry++)
        sum += entry->compile.kind == COMPILE_LINK ? 0 : (uint64_t)entry->compile.fingerprint;
    return sum;
}

bool baseline_is_same(const struct state_entries *old, const struct state_entries *new)
{
    return sum_fingerprints(old) == sum_fingerprints(new);
}

bool baseline_lacks_unit(const struct state_entries *changed_by_old,
                         const struct state_entries *changed_since)
{
    struct map unbuilt = {0};
    for (const struct state_entry *entry = changed_by_old->items; entry < VECTOR_END(changed_by_old); entry++)
        if (entry->status == UNIT_UNBUILT)
            map_put(&unbuilt, digest_pair((uint64_t)entry->unit, 0), 1);
    bool is_built_now = false;
    for (const struct state_entry *entry = changed_since->items; entry < VECTOR_END(changed_since); entry++)
        is_built_now |=
            unit_status_counts(entry->status) && map_get(&unbuilt, digest_pair((uint64_t)entry->unit, 0));
    map_release(&unbuilt);
    return is_built_now;
}
