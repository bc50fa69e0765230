#include "analysis/diff/changes.h"

#include "model/version.h"

static void count_events(struct changes *changes)
{
    const struct pair *pair = changes->pair;
    const struct ids *present = &pair->present[SPAN_PASS];
    bool has_events[SIDE_COUNT] = {false};
    for (size_t i = 0; i < present->count; i++)
        for (enum side side = OLD; side < SIDE_COUNT; side++)
            has_events[side] |= pair_item(pair, SPAN_PASS, present->items[i])->ids[side] != 0;
    changes->is_traced = has_events[OLD] && has_events[NEW];
    for (size_t i = 0; changes->is_traced && i < present->count; i++) {
        const struct pair_event *event = &pair->events.items[present->items[i]];
        if (event->work == WORK_NOT_COUNTED)
            continue;
        for (enum side side = OLD; side < SIDE_COUNT; side++) {
            changes->events[event->work][side] += event->count[side];
            if (event->work == WORK_EVALUATING)
                changes->evaluating_us[side] += pair_item(pair, SPAN_PASS, present->items[i])->time_us[side];
        }
        changes->differing_events += llabs(event->count[NEW] - event->count[OLD]);
    }
    changes->has_other_work = changes->differing_events > 0;
}

/* GCC has no flag for it, but CMake and Meson both add -Winvalid-pch or -fpch-preprocess there. */
static bool uses_pch(const char *flags)
{
    return (strstr(flags, " -include-pch") || strstr(flags, " /Yu") ||
            (strstr(flags, " -include") &&
             (strstr(flags, " -Winvalid-pch") || strstr(flags, " -fpch-preprocess"))));
}

/* The file name of the command's first word. */
static struct slice program_of(const char *command)
{
    const size_t length = strcspn(command, " ");
    const char *slash = memrchr(command, '/', length);
    return slash ? (struct slice){slash + 1, length - (size_t)(slash + 1 - command)}
                 : (struct slice){command, length};
}

enum family { FAMILY_UNKNOWN, FAMILY_CLANG, FAMILY_GCC };

static enum family family_of(struct slice name)
{
    const bool is_gcc =
        memmem(name.bytes, name.length, "gcc", 3) || memmem(name.bytes, name.length, "g++", 3);
    return memmem(name.bytes, name.length, "clang", 5) ? FAMILY_CLANG : is_gcc ? FAMILY_GCC : FAMILY_UNKNOWN;
}

/* As in "clang++-19"; 0 for none. */
static long version_of(struct slice name)
{
    const char *dash = memrchr(name.bytes, '-', name.length);
    return dash ? strtol(dash + 1, NULL, 10) : 0;
}

/* One compiler has several names, such as `c++` and `clang++-19`, so only what both names tell counts. */
static bool find_other_compiler(struct changes *changes, const char *old_command, const char *new_command)
{
    if (!old_command || !new_command)
        return false;
    const struct slice old = changes->compilers[OLD] = program_of(old_command);
    const struct slice new = changes->compilers[NEW] = program_of(new_command);
    return (family_of(old) && family_of(new) && family_of(old) != family_of(new)) ||
           (version_of(old) && version_of(new) && version_of(old) != version_of(new));
}

struct changes changes_find(const struct pair *pair)
{
    const struct toolchain *old = &pair->toolchains[OLD];
    const struct toolchain *new = &pair->toolchains[NEW];
    struct changes changes = {pair, .has_dependencies = pair->entries[OLD]->compile.inputs &&
                                                        pair->entries[NEW]->compile.inputs};
    count_events(&changes);
    changes.has_other_compiler = (changes.has_other_work || !changes.is_traced) &&
                                 (find_other_compiler(&changes, old->flags, new->flags) ||
                                  find_other_compiler(&changes, old->compiler, new->compiler));
    if (old->flags && new->flags) {
        /* Flags begin with the compiler's path, which differs between machines. */
        const char *old_flags = strchr(old->flags, ' ');
        const char *new_flags = strchr(new->flags, ' ');
        changes.has_other_flags = old_flags && new_flags && !text_same(old_flags, new_flags);
        changes.uses_pch[OLD] = uses_pch(old->flags);
        changes.uses_pch[NEW] = uses_pch(new->flags);
    }
    return changes;
}

bool changes_need_inputs(const struct changes *changes)
{
    return changes->has_dependencies &&
           (!changes->pair->has_same_inputs || changes->has_other_work || changes->has_other_flags);
}

void changes_add_inputs(struct changes *changes)
{
    const struct ids *present = &changes->pair->present[SPAN_HEADER];
    for (size_t i = 0; i < present->count; i++) {
        const enum file_state state = changes_file_state(changes, present->items[i]);
        for (enum side side = OLD; side < SIDE_COUNT; side++)
            changes->lines[side] += pair_file(changes->pair, present->items[i])->versions[side].lines;
        changes->has_edits |= state == FILE_EDITED;
        changes->has_other_includes |= state == FILE_ADDED || state == FILE_REMOVED;
    }
}

/* A short span may be missing on one side only because it was too quick for clang to record. */
static enum file_state state_by_spans(const struct changes *changes, uint32_t number)
{
    const struct item *item = pair_item(changes->pair, SPAN_HEADER, number);
    const int64_t *total_us = pair_file(changes->pair, number)->total_us;
    const uint32_t includer = item->within[item_side(item)];
    const bool is_includer_one_sided =
        includer && item_is_one_sided(pair_item(changes->pair, SPAN_HEADER, includer));
    const bool is_large = total_us[OLD] + total_us[NEW] > SAMPLE_US;
    if (item_is_one_sided(item) && changes->has_other_work && (is_large || is_includer_one_sided))
        return item->ids[NEW] ? FILE_ADDED : FILE_REMOVED;
    return FILE_UNKNOWN;
}

enum file_state changes_file_state(const struct changes *changes, uint32_t number)
{
    const struct input_version *old = &pair_file(changes->pair, number)->versions[OLD];
    const struct input_version *new = &pair_file(changes->pair, number)->versions[NEW];
    /* -MMD leaves system headers out of the dependencies. */
    if (!changes->has_dependencies || (!old->id && !new->id))
        return state_by_spans(changes, number);
    if (!old->id || !new->id)
        return new->id ? FILE_ADDED : FILE_REMOVED;
    if (old->hash == HASH_UNKNOWN || new->hash == HASH_UNKNOWN)
        return FILE_UNKNOWN;
    return old->hash == new->hash ? FILE_SAME : FILE_EDITED;
}
