#include "commands/views/frame_names.h"

#include "commands/costs/summary.h"

const char *const frame_kind_names[FRAME_KIND_COUNT] = {
    [FRAME_ALL] = "all",
    [FRAME_PHASE] = "phase",
    [FRAME_IN_HEADERS] = "in_headers",
    [FRAME_DIRECTORY] = "directory",
    [FRAME_UNIT] = "unit",
    [FRAME_NAMESPACE] = "namespace",
    [FRAME_CLASS] = "class",
    [FRAME_CLASS_TEMPLATE] = "class",
    [FRAME_HEADER] = "header",
    [FRAME_TEMPLATE] = "template",
    [FRAME_FUNCTION] = "function",
    [FRAME_PASS] = "pass",
    [FRAME_TASK] = "task",
    [FRAME_UNTRACED] = "untraced",
    [FRAME_DEEPER] = "deeper",
    [FRAME_REST] = "rest",
};

static const char *group_of(const char *name, enum symbol_group group, struct arena *arena)
{
    struct buffer scratch = {0};
    struct slice groups[SYMBOL_GROUP_COUNT];
    symbol_groups(slice_of(name), &scratch, groups);
    const char *copy = arena_copy(arena, groups[group].bytes, groups[group].length);
    free(scratch.items);
    return copy;
}

static const char *group_name(struct frame frame, enum symbol_group group, const struct database *database,
                              struct arena *arena)
{
    return group_of(database_name(database, frame.event, frame.key, arena), group, arena);
}

static const char *event_name(struct frame frame, const struct database *database, struct arena *arena)
{
    const char *event = database_name(database, SPAN_PASS, frame.event, arena);
    return frame.key
               ? arena_format(arena, "%s %s", event, database_name(database, SPAN_OTHER, frame.key, arena))
               : event;
}

const char *frame_name(struct frame frame, const struct database *database, const struct strings *places,
                       struct arena *arena)
{
    static const char *const fixed[FRAME_KIND_COUNT] = {[FRAME_ALL] = "all",
                                                        [FRAME_IN_HEADERS] = "in headers",
                                                        [FRAME_UNTRACED] = "(in no span)",
                                                        [FRAME_DEEPER] = "(deeper frames)",
                                                        [FRAME_REST] = "(smaller frames)"};
    switch (frame.kind) {
    case FRAME_PHASE:
        return phase_names[frame.key];
    case FRAME_DIRECTORY:
    case FRAME_UNIT:
        return places->items[frame.key];
    case FRAME_NAMESPACE:
        return group_name(frame, SYMBOL_NAMESPACE, database, arena);
    case FRAME_CLASS:
        return group_name(frame, SYMBOL_CLASS, database, arena);
    case FRAME_CLASS_TEMPLATE:
        return group_of(group_name(frame, SYMBOL_TEMPLATE, database, arena), SYMBOL_CLASS, arena);
    case FRAME_HEADER:
        return database_name(database, SPAN_HEADER, frame.key, arena);
    case FRAME_TEMPLATE:
    case FRAME_FUNCTION:
        return frame.event ? group_name(frame, SYMBOL_TEMPLATE, database, arena)
                           : database_name(database, frame_span_kind(frame), frame.key, arena);
    case FRAME_PASS:
    case FRAME_TASK:
        return event_name(frame, database, arena);
    default:
        return fixed[frame.kind];
    }
}

const char *frame_name_cut(const char *name, size_t most_bytes, struct arena *arena)
{
    size_t length = strnlen(name, most_bytes);
    while (length && (name[length] & 0xC0) == 0x80) /* Not inside a UTF-8 character. */
        length--;
    return arena_format(arena, "%.*s%s", (int)length, name, name[length] ? "…" : "");
}
