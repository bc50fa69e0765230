#include "commands/history/verdict.h"

#include "buildtally/format.h"

const char *const verdict_names[] = {"unchanged", "regressed", "improved"};
const char *const cause_names[CAUSE_KIND_COUNT] = {"include_added", "include_removed", "header", "source",
                                                   "instantiation", "function",        "flags",  "compiler",
                                                   "unit_added",    "unit_removed"};

int64_t verdict_usual_threshold_us(int64_t old_total_us)
{
    return max_i64(DEFAULT_THRESHOLD_US, old_total_us * DEFAULT_THRESHOLD_PERCENT / 100);
}

int64_t verdict_threshold_us(int64_t old_total_us, double percent, int64_t least_us)
{
    const double share_us = (double)old_total_us * percent / 100;
    return max_i64(least_us, share_us < 1e18 ? (int64_t)share_us : INT64_MAX);
}

enum verdict verdict_of(int64_t delta_us, int64_t threshold_us)
{
    return delta_us > threshold_us    ? VERDICT_REGRESSED
           : delta_us < -threshold_us ? VERDICT_IMPROVED
                                      : VERDICT_UNCHANGED;
}

/* A placeholder is prose and loses its parentheses. Any other name is code. */
static const char *name_in_text(const char *name, struct arena *arena)
{
    static const char *const placeholders[] = {REORDERED_FLAGS, MANY_TEMPLATES, MANY_FUNCTIONS, NULL};
    return text_is_any(name, placeholders) ? arena_copy(arena, name + 1, strlen(name) - 2)
                                           : arena_format(arena, "`%s`", name);
}

const char *verdict_describe(const struct cause *cause, struct arena *arena)
{
    const bool is_gain = cause->delta_us > 0;
    const char *name = name_in_text(cause->name, arena);
    const char *lines = cause->detail ? arena_format(arena, " (%s)", cause->detail) : "";
    switch (cause->kind) {
    case CAUSE_INCLUDE_ADDED:
    case CAUSE_INCLUDE_REMOVED:
        return arena_format(arena, "`%s` %s includes `%s`", cause->via,
                            cause->kind == CAUSE_INCLUDE_ADDED ? "now" : "no longer",
                            cause->detail ? cause->detail : cause->name);
    case CAUSE_HEADER:
    case CAUSE_SOURCE:
        return arena_format(arena, "%s %s%s", name, is_gain ? "grew" : "shrank", lines);
    case CAUSE_INSTANTIATION:
        return arena_format(arena, "`%s` %s %s", cause->via,
                            is_gain ? "instantiates more of" : "instantiates less of", name);
    case CAUSE_FUNCTION:
        return arena_format(arena, "`%s` makes the back end %s on %s", cause->via,
                            is_gain ? "slower" : "quicker", name);
    case CAUSE_FLAGS:
    case CAUSE_COMPILER:
        if (text_same(cause->name, NO_NEW_FLAG))
            return arena_format(arena, "compiled without `%s`", cause->via);
        return arena_format(arena, "compiled with %s%s", name,
                            cause->via ? arena_format(arena, " instead of `%s`", cause->via) : "");
    default:
        return arena_format(arena, "%s was %s", name, cause->kind == CAUSE_UNIT_ADDED ? "added" : "removed");
    }
}
