#include "commands/history/cause_text.h"

#include "buildtally/format.h"

#include <inttypes.h>

const char *const cause_kind_names[CAUSE_KIND_COUNT] = {
    "include_added", "include_removed", "header",      "source",      "instantiation",
    "function",      "flags",           "compiler",    "unit_added",  "unit_removed",
    "pch_added",     "pch_removed",     "pch_changed", "unity_added", "unity_removed"};

static const char *placeholder(const struct cause *cause)
{
    switch (cause->kind) {
    case CAUSE_FLAGS:
        return cause->via ? "(none)" : "(flags in another order)";
    case CAUSE_HEADER:
        return "(other headers)";
    case CAUSE_INSTANTIATION:
        return "(many small templates)";
    case CAUSE_FUNCTION:
        return "(many small functions)";
    case CAUSE_UNITY_ADDED:
    case CAUSE_UNITY_REMOVED:
        return "(unity build)";
    default:
        assert(cause->kind == CAUSE_PCH_ADDED || cause->kind == CAUSE_PCH_REMOVED);
        return "(precompiled header)";
    }
}

const char *cause_name(const struct cause *cause)
{
    return cause->name ? cause->name : placeholder(cause);
}

const char *cause_via(const struct cause *cause, struct arena *arena)
{
    return cause->line ? arena_format(arena, "%s:%" PRIu32, cause->via, cause->line) : cause->via;
}

/* A name is set as code. A placeholder is prose, and loses its parentheses. */
static const char *name_in_text(const struct cause *cause, struct arena *arena)
{
    const char *name = cause_name(cause);
    return cause->name ? arena_format(arena, "`%s`", name) : arena_copy(arena, name + 1, strlen(name) - 2);
}

static const char *describe_target(const struct cause *cause, const char *name, struct arena *arena)
{
    const char *target = cause->via ? arena_format(arena, "`%s`", cause->via) : "the build";
    const bool is_added = cause->kind == CAUSE_UNIT_ADDED;
    switch (cause->kind) {
    case CAUSE_PCH_ADDED:
    case CAUSE_PCH_REMOVED:
        return arena_format(arena, "%s %s uses a precompiled header", target,
                            cause->kind == CAUSE_PCH_ADDED ? "now" : "no longer");
    case CAUSE_PCH_CHANGED:
        return arena_format(arena, "%s is %s in the precompiled header of %s", name,
                            cause->has_entered_pch ? "now" : "no longer", target);
    case CAUSE_UNITY_ADDED:
    case CAUSE_UNITY_REMOVED:
        return arena_format(arena, "%s is %s a unity build", target,
                            cause->kind == CAUSE_UNITY_ADDED ? "now" : "no longer");
    default:
        if (cause->units == 1)
            return arena_format(arena, "%s was %s", name, is_added ? "added" : "removed");
        return arena_format(arena, "%s were %s %s, the largest %s", format_plural(cause->units, "unit").text,
                            is_added ? "added to" : "removed from", target, name);
    }
}

static const char *describe_file(const struct cause *cause, const char *name, struct arena *arena)
{
    const bool is_gain = cause->delta_us > 0;
    const char *speed = is_gain ? "slower" : "quicker";
    if (cause->via)
        return arena_format(arena, "`%s` makes %s %s to parse", cause->via, name, speed);
    if (!cause->lines_gained)
        return arena_format(arena, "%s got %s to compile", name, speed);
    return arena_format(arena, "%s %s (%+" PRId64 " lines of code)", name,
                        is_gain != (cause->lines_gained > 0) ? arena_format(arena, "got %s to compile", speed)
                        : is_gain                            ? "grew"
                                                             : "shrank",
                        cause->lines_gained);
}

static const char *describe_command(const struct cause *cause, const char *name, struct arena *arena)
{
    if (!cause->name && cause->via)
        return arena_format(arena, "compiled without `%s`", cause->via);
    return arena_format(arena, "compiled with %s%s", name,
                        cause->via ? arena_format(arena, " instead of `%s`", cause->via) : "");
}

static const char *describe(const struct cause *cause, struct arena *arena)
{
    const bool is_gain = cause->delta_us > 0;
    const char *name = name_in_text(cause, arena);
    switch (cause->kind) {
    case CAUSE_INCLUDE_ADDED:
    case CAUSE_INCLUDE_REMOVED:
        return arena_format(arena, "`%s` %s includes `%s`", cause_via(cause, arena),
                            cause->kind == CAUSE_INCLUDE_ADDED ? "now" : "no longer",
                            cause->spelling ? cause->spelling : cause->name);
    case CAUSE_HEADER:
    case CAUSE_SOURCE:
        return describe_file(cause, name, arena);
    case CAUSE_INSTANTIATION:
        return arena_format(arena, "`%s` %s %s", cause->via,
                            is_gain ? "instantiates more of" : "instantiates less of", name);
    case CAUSE_FUNCTION:
        return arena_format(arena, "`%s` makes the back end %s on %s", cause->via,
                            is_gain ? "slower" : "quicker", name);
    case CAUSE_FLAGS:
    case CAUSE_COMPILER:
        return describe_command(cause, name, arena);
    default:
        return describe_target(cause, name, arena);
    }
}

const char *cause_describe(const struct cause *cause, struct arena *arena)
{
    const char *text = describe(cause, arena);
    return cause->is_unpriced ? arena_format(arena, "%s (not priced)", text) : text;
}
