/* Flags and compilers affect every part of a compile, so the whole change in its time is theirs. */
#include "analysis/diff/attribution.h"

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

static struct cause name_change(const struct changes *changes, struct arena *arena)
{
    const struct toolchain *old = &changes->pair->toolchains[OLD];
    const struct toolchain *new = &changes->pair->toolchains[NEW];
    if (changes->has_other_compiler)
        return (struct cause){CAUSE_COMPILER, new->compiler, .via = old->compiler};
    assert(changes->has_other_flags);
    return (struct cause){CAUSE_FLAGS, flags_not_in(new->shown_flags, old->shown_flags, arena),
                          .via = flags_not_in(old->shown_flags, new->shown_flags, arena)};
}

struct cause attribute_to_toolchain(const struct changes *changes, const struct noise *noise,
                                    struct arena *arena)
{
    const struct pair *pair = changes->pair;
    const int64_t total_us[SIDE_COUNT] = {pair->entries[OLD]->compile.total_us,
                                          pair->entries[NEW]->compile.total_us};
    int64_t events = 1;
    for (enum work work = 0; work < WORK_COUNT; work++)
        events += min_i64(changes->events[work][OLD], changes->events[work][NEW]);
    const int64_t change_us = noise_change_us(noise, total_us[OLD], total_us[NEW]);
    const double bound_us =
        (double)NEW_WORK_FACTOR * (double)changes->differing_events / (double)events * (double)total_us[OLD];
    const bool is_clear =
        noise_change_beyond_us(noise, total_us, GROSS_RATIO) || (double)llabs(change_us) < bound_us;

    struct cause cause = name_change(changes, arena);
    cause.delta.certain_us = is_clear ? change_us : (int64_t)(change_us < 0 ? -bound_us : bound_us);
    return cause;
}
