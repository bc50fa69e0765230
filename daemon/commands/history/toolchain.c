/* Flags and compilers touch every part of a compile, so a unit whose own have changed is priced as a whole.
 */
#include "commands/history/compare.h"

/* The flags of `text` that `other` lacks, or NULL. Both start with the compiler. */
static const char *flags_not_in(const char *text, const char *other, struct arena *arena)
{
    const char *padded = arena_format(arena, "%s ", other);
    struct buffer flags = {0};
    for (const char *at = strchrnul(text, ' '); *at; at = strchrnul(at + 1, ' ')) {
        const int length = (int)(strchrnul(at + 1, ' ') - at);
        if (!strstr(padded, arena_format(arena, "%.*s ", length, at)))
            buffer_add(&flags, at, (size_t)length);
    }
    return flags.count ? (const char *)arena_adopt(arena, buffer_text(&flags)) + 1 : NULL;
}

static struct cause name_change(const struct comparison *comparison, const struct evidence *evidence,
                                struct arena *arena)
{
    const struct pair *pair = &comparison->pair;
    const struct compile *old = &pair->entries[OLD]->compile;
    const struct compile *new = &pair->entries[NEW]->compile;
    if (evidence->has_other_compiler)
        return (struct cause){CAUSE_COMPILER, evidence_text(pair, NEW, new->tool, arena),
                              .via = evidence_text(pair, OLD, old->tool, arena)};
    const char *old_flags = evidence_text(pair, OLD, old->flags, arena);
    const char *new_flags = evidence_text(pair, NEW, new->flags, arena);
    if (comparison->query->is_shared) {
        old_flags = privacy_hide_values(old_flags, arena);
        new_flags = privacy_hide_values(new_flags, arena);
    }
    const char *gained = flags_not_in(new_flags, old_flags, arena);
    const char *lost = flags_not_in(old_flags, new_flags, arena);
    return (struct cause){CAUSE_FLAGS, gained ? gained : lost ? NO_NEW_FLAG : REORDERED_FLAGS, .via = lost};
}

void price_toolchain(struct comparison *comparison, const struct evidence *evidence)
{
    const struct pair *pair = &comparison->pair;
    const int64_t total_us[SIDE_COUNT] = {pair->entries[OLD]->compile.total_us,
                                          pair->entries[NEW]->compile.total_us};
    int64_t events = 1;
    for (enum work work = 0; work < WORK_COUNT; work++)
        events += min_i64(evidence->events[work][OLD], evidence->events[work][NEW]);
    const int64_t change_us = evidence_change_us(evidence, total_us[OLD], total_us[NEW]);
    const double bound_us =
        (double)COSTLIER * (double)evidence->differing_events / (double)events * (double)total_us[OLD];
    const bool is_clear =
        evidence_change_beyond_us(evidence, total_us, GROSS_RATIO) || (double)llabs(change_us) < bound_us;

    struct arena arena = {0};
    struct cause cause = name_change(comparison, evidence, &arena);
    cause.price.clear_us = is_clear ? change_us : (int64_t)(change_us < 0 ? -bound_us : bound_us);
    comparison_add(comparison, cause);
    arena_release(&arena);
}
