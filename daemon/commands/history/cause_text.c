#include "commands/history/cause_text.h"

#include <inttypes.h>

const char *const cause_kind_names[CAUSE_KIND_COUNT] = {
    "include_added", "include_removed", "header",   "source",     "instantiation",
    "function",      "flags",           "compiler", "unit_added", "unit_removed"};

static const char *placeholder(const struct cause *cause)
{
    if (cause->kind == CAUSE_FLAGS)
        return cause->via ? "(none)" : "(flags in another order)";
    assert(cause->kind == CAUSE_INSTANTIATION || cause->kind == CAUSE_FUNCTION);
    return cause->kind == CAUSE_INSTANTIATION ? "(many small templates)" : "(many small functions)";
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

const char *cause_describe(const struct cause *cause, struct arena *arena)
{
    const bool is_gain = cause->delta_us > 0;
    const char *name = name_in_text(cause, arena);
    const char *lines =
        cause->lines_gained ? arena_format(arena, " (%+" PRId64 " lines of code)", cause->lines_gained) : "";
    switch (cause->kind) {
    case CAUSE_INCLUDE_ADDED:
    case CAUSE_INCLUDE_REMOVED:
        return arena_format(arena, "`%s` %s includes `%s`", cause_via(cause, arena),
                            cause->kind == CAUSE_INCLUDE_ADDED ? "now" : "no longer",
                            cause->spelling ? cause->spelling : cause->name);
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
        if (!cause->name && cause->via)
            return arena_format(arena, "compiled without `%s`", cause->via);
        return arena_format(arena, "compiled with %s%s", name,
                            cause->via ? arena_format(arena, " instead of `%s`", cause->via) : "");
    default:
        return arena_format(arena, "%s was %s", name, cause->kind == CAUSE_UNIT_ADDED ? "added" : "removed");
    }
}
