#include "analysis/diff/changes.h"

#include "model/version.h"

static void count_events(struct changes *changes)
{
    const struct pair *pair = changes->pair;
    const struct ids *present = &pair->present[SPAN_PASS];
    size_t one_sided = 0;
    for (size_t i = 0; i < present->count; i++) {
        const struct pair_event *event = &pair->events.items[present->items[i]];
        if (event->work == WORK_NOT_COUNTED)
            continue;
        changes->events[event->work][OLD] += event->count[OLD];
        changes->events[event->work][NEW] += event->count[NEW];
        changes->differing_events += llabs(event->count[NEW] - event->count[OLD]);
        one_sided += item_is_one_sided(pair_item(pair, SPAN_PASS, present->items[i]));
    }
    changes->has_other_work = changes->differing_events > 0;
    changes->has_other_events = 4 * one_sided > present->count;
}

/* Compares each text from its first character that is one of `starts`. */
static bool differ_from(const char *old, const char *new, const char *starts)
{
    old = old ? strpbrk(old, starts) : NULL;
    new = new ? strpbrk(new, starts) : NULL;
    return old && new && strcmp(old, new) != 0;
}

struct changes changes_find(const struct pair *pair)
{
    const struct toolchain *old = &pair->toolchains[OLD];
    const struct toolchain *new = &pair->toolchains[NEW];
    struct changes changes = {pair, .has_dependencies = pair->entries[OLD]->compile.inputs &&
                                                        pair->entries[NEW]->compile.inputs};
    count_events(&changes);
    /* Flags begin with the compiler's path, which differs between machines. */
    changes.has_other_flags = differ_from(old->flags, new->flags, " ");
    /* Of a compiler's name, only the version counts. */
    changes.has_other_compiler =
        changes.has_other_work && differ_from(old->compiler, new->compiler, "0123456789");
    return changes;
}

bool changes_need_inputs(const struct changes *changes)
{
    return changes->has_dependencies && (!changes->pair->has_same_inputs || changes->has_other_work);
}

void changes_add_inputs(struct changes *changes)
{
    const struct ids *present = &changes->pair->present[SPAN_HEADER];
    for (size_t i = 0; i < present->count; i++) {
        const struct input_version *versions = pair_file(changes->pair, present->items[i])->versions;
        const enum file_state state = changes_file_state(changes, present->items[i], 0);
        if (state == FILE_EDITED)
            changes->differing_lines += llabs(versions[NEW].lines - versions[OLD].lines);
        changes->has_edits |= state == FILE_EDITED;
        changes->has_other_includes |= state == FILE_ADDED || state == FILE_REMOVED;
    }
}

/* A short span may be missing on one side only because it was too quick for clang to record. */
static enum file_state state_by_spans(const struct changes *changes, uint32_t number, int64_t spike_us)
{
    const struct item *item = pair_item(changes->pair, SPAN_HEADER, number);
    const int64_t *total_us = pair_file(changes->pair, number)->total_us;
    const uint32_t includer = item->within[item_side(item)];
    const bool is_includer_one_sided =
        includer && item_is_one_sided(pair_item(changes->pair, SPAN_HEADER, includer));
    const bool is_large = spike_us && total_us[OLD] + total_us[NEW] > 2 * spike_us;
    if (item_is_one_sided(item) && changes->has_other_work && (is_large || is_includer_one_sided))
        return item->ids[NEW] ? FILE_ADDED : FILE_REMOVED;
    return FILE_UNKNOWN;
}

enum file_state changes_file_state(const struct changes *changes, uint32_t number, int64_t spike_us)
{
    const struct input_version *old = &pair_file(changes->pair, number)->versions[OLD];
    const struct input_version *new = &pair_file(changes->pair, number)->versions[NEW];
    /* -MMD leaves system headers out of the dependencies. */
    if (!changes->has_dependencies || (!old->id && !new->id))
        return state_by_spans(changes, number, spike_us);
    if (!old->id || !new->id)
        return new->id ? FILE_ADDED : FILE_REMOVED;
    if (old->hash == HASH_UNKNOWN || new->hash == HASH_UNKNOWN)
        return FILE_UNKNOWN;
    return old->hash == new->hash ? FILE_SAME : FILE_EDITED;
}
