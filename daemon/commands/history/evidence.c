#include "commands/history/evidence.h"

#include "model/events.h"
#include "store/names.h"
#include "store/versions.h"

enum { LEAST_SPIKE_US = 1500, LEAST_CONTROL_US = 5000, NOT_COUNTED = WORK_COUNT + 1 };

static uint32_t work_called(const char *name)
{
    const enum event_kind kind = event_kind(name);
    /* Whether a Source span is counted depends on how it crosses others, which depends on timing. */
    if (text_same(name, "Source"))
        return NOT_COUNTED;
    if (kind == EVENT_KIND_TEMPLATE)
        return WORK_INSTANTIATING;
    const bool is_back_end = kind != EVENT_KIND_PLAIN && kind != EVENT_KIND_MAYBE_PASS;
    return is_back_end ? WORK_BACK_END : text_starts(name, "Parse") ? WORK_PARSING : WORK_OTHER_FRONT_END;
}

static void count_events(struct evidence *evidence, const struct pair *pair, struct event_kinds *kinds)
{
    size_t one_sided = 0;
    for (size_t i = 0; i < pair->present[SPAN_PASS].count; i++) {
        const uint32_t number = pair->present[SPAN_PASS].items[i];
        const struct item *event = pair_item(pair, SPAN_PASS, number);
        VECTOR_EXTEND(&kinds->works, (size_t)number + 1);
        if (!kinds->works.items[number]) {
            struct arena arena = {0};
            kinds->works.items[number] = 1 + work_called(pair_name(pair, SPAN_PASS, number, &arena));
            arena_release(&arena);
        }
        const uint32_t work = kinds->works.items[number] - 1;
        if (work < WORK_COUNT) {
            evidence->events[work][OLD] += event->count[OLD];
            evidence->events[work][NEW] += event->count[NEW];
            evidence->differing_events += llabs(event->count[NEW] - event->count[OLD]);
            one_sided += !event->ids[OLD] || !event->ids[NEW];
        }
    }
    evidence->has_other_work = evidence->differing_events > 0;
    evidence->has_other_events = 4 * one_sided > pair->present[SPAN_PASS].count;
}

const char *evidence_text(const struct pair *pair, enum side side, uint32_t id, struct arena *arena)
{
    const char *text = store_name(pair->lookups[side]->database->store, SPAN_OTHER, id, arena);
    /* An export has its values hidden, so the other side's must be too. */
    const bool has_export =
        pair->lookups[OLD]->database->exported_path || pair->lookups[NEW]->database->exported_path;
    return !text ? "" : has_export ? privacy_hide_values(text, arena) : text;
}

/* Flags begin with the compiler's path, which differs between machines; of a compiler's name, only the
 * version counts. `starts` holds the characters at which the comparison begins. */
static bool differ(const struct pair *pair, uint32_t old, uint32_t new, const char *starts)
{
    if (!old || !new || (old == new && pair->lookups[OLD] == pair->lookups[NEW]))
        return false;
    struct arena arena = {0};
    const char *old_text = strpbrk(evidence_text(pair, OLD, old, &arena), starts);
    const char *new_text = strpbrk(evidence_text(pair, NEW, new, &arena), starts);
    const bool are_different = old_text && new_text && strcmp(old_text, new_text) != 0;
    arena_release(&arena);
    return are_different;
}

enum file_state evidence_of_file(const struct evidence *evidence, const struct pair *pair,
                                 const struct item *file)
{
    /* -MMD leaves system headers out. A span that only one side has is then all there is to go by. */
    if (!evidence->has_dependencies || (!file->versions[OLD] && !file->versions[NEW])) {
        const bool is_one_sided = !file->ids[OLD] || !file->ids[NEW];
        const struct item *above = pair_item(pair, SPAN_HEADER, file->within[file->ids[NEW] ? NEW : OLD]);
        const bool is_in_one_sided =
            file->within[file->ids[NEW] ? NEW : OLD] && (!above->ids[OLD] || !above->ids[NEW]);
        const bool is_large = evidence->spike_us &&
                              file->with_nested_us[OLD] + file->with_nested_us[NEW] > 2 * evidence->spike_us;
        if (is_one_sided && evidence->has_other_work && (is_large || is_in_one_sided))
            return file->ids[NEW] ? FILE_ADDED : FILE_REMOVED;
        return FILE_DOUBTFUL;
    }
    if (!file->versions[OLD] || !file->versions[NEW])
        return file->versions[NEW] ? FILE_ADDED : FILE_REMOVED;
    const int64_t old_hash = pair_version(pair, file, OLD).hash;
    const int64_t new_hash = pair_version(pair, file, NEW).hash;
    return old_hash == HASH_UNKNOWN || new_hash == HASH_UNKNOWN ? FILE_DOUBTFUL
           : old_hash == new_hash                               ? FILE_SAME
                                                                : FILE_EDITED;
}

struct evidence evidence_gather(struct pair *pair, struct event_kinds *kinds)
{
    const struct compile *old = &pair->entries[OLD]->compile;
    const struct compile *new = &pair->entries[NEW]->compile;
    struct evidence evidence = {.has_dependencies = old->inputs && new->inputs, .scale = 1};
    count_events(&evidence, pair, kinds);

    evidence.has_other_flags = differ(pair, old->flags, new->flags, " ");
    evidence.has_other_compiler = evidence.has_other_work && differ(pair, old->tool, new->tool, "0123456789");
    const bool has_same_inputs = pair->lookups[OLD] == pair->lookups[NEW] && old->inputs == new->inputs;
    if (!evidence.has_dependencies || (has_same_inputs && !evidence.has_other_work))
        return evidence;
    pair_add_dependencies(pair);
    for (size_t i = 0; i < pair->present[SPAN_HEADER].count; i++) {
        const struct item *file = pair_item(pair, SPAN_HEADER, pair->present[SPAN_HEADER].items[i]);
        const enum file_state state = evidence_of_file(&evidence, pair, file);
        if (state == FILE_EDITED)
            evidence.differing_lines +=
                llabs(pair_version(pair, file, NEW).lines - pair_version(pair, file, OLD).lines);
        evidence.has_edits |= state == FILE_EDITED;
        evidence.has_other_includes |= state == FILE_ADDED || state == FILE_REMOVED;
    }
    return evidence;
}

int64_t evidence_change_beyond_us(const struct evidence *evidence, const int64_t time_us[SIDE_COUNT],
                                  double ratio)
{
    const int64_t change_us = evidence_change_us(evidence, time_us[OLD], time_us[NEW]);
    const int64_t smaller_us = time_us[OLD] + min_i64(change_us, 0);
    return (double)llabs(change_us) > (ratio - 1) * (double)smaller_us + (double)evidence->spike_us
               ? change_us
               : 0;
}

/* Work that should be the same on both sides. The files are taken as a whole, by their dependencies, because
 * load moves time from a header to the cheap ones in it as those become slow enough to get spans. */
static bool is_control(const struct evidence *evidence, const struct pair *pair, enum span_kind span_kind,
                       const struct item *item)
{
    const bool is_on_both_sides = item->time_us[OLD] && item->time_us[NEW];
    if (span_kind != SPAN_HEADER)
        return is_on_both_sides && !item->within[NEW] &&
               !(span_kind == SPAN_FUNCTION && evidence->has_other_flags);
    const enum file_state state = evidence_of_file(evidence, pair, item);
    /* Other flags may bring in a precompiled header, whose files keep their place as dependencies only. */
    return state == FILE_SAME ? is_on_both_sides || !evidence->has_other_flags
                              : state == FILE_DOUBTFUL && is_on_both_sides;
}

/* It leaves out what changed clearly by the present scale.  */
static void sum_controls(struct evidence *evidence, const struct pair *pair)
{
    int64_t sums_us[SIDE_COUNT] = {0};
    /* Headers are the steadiest. With a precompiled one there are few, and the rest has to serve. */
    for (enum span_kind span_kind = SPAN_HEADER;
         span_kind <= SPAN_FUNCTION && sums_us[OLD] < pair->entries[OLD]->compile.total_us / 5; span_kind++) {
        for (size_t i = 0; i < pair->present[span_kind].count; i++) {
            const struct item *item = pair_item(pair, span_kind, pair->present[span_kind].items[i]);
            const bool may_change =
                span_kind != SPAN_HEADER || evidence_of_file(evidence, pair, item) != FILE_SAME;
            if (is_control(evidence, pair, span_kind, item) &&
                !(may_change && evidence_clear_change_us(evidence, item->time_us))) {
                sums_us[OLD] += item->time_us[OLD];
                sums_us[NEW] += item->time_us[NEW];
            }
        }
    }
    const bool is_enough =
        min_i64(sums_us[OLD], sums_us[NEW]) >= LEAST_CONTROL_US && !evidence->has_other_compiler;
    evidence->scale = is_enough ? (double)sums_us[NEW] / (double)sums_us[OLD] : 1;
    evidence->control_us[OLD] = is_enough ? sums_us[OLD] : 0;
    evidence->control_us[NEW] = is_enough ? sums_us[NEW] : 0;
}

/* Twice the worst jump among short spans that did not change. */
static int64_t measure_spike(const struct evidence *evidence, const struct pair *pair)
{
    enum { SHORT_US = 2000, LONGEST_SPIKE_US = 50000 };
    int64_t worst_us = 0;
    for (enum span_kind span_kind = SPAN_HEADER; span_kind <= SPAN_FUNCTION; span_kind++) {
        for (size_t i = 0; i < pair->present[span_kind].count; i++) {
            const struct item *item = pair_item(pair, span_kind, pair->present[span_kind].items[i]);
            const int64_t jump_us =
                llabs(evidence_change_us(evidence, item->time_us[OLD], item->time_us[NEW]));
            if (min_i64(item->time_us[OLD], item->time_us[NEW]) < SHORT_US && jump_us < LONGEST_SPIKE_US &&
                is_control(evidence, pair, span_kind, item))
                worst_us = max_i64(worst_us, jump_us);
        }
    }
    return max_i64(2 * worst_us, LEAST_SPIKE_US);
}

void evidence_measure(struct evidence *evidence, const struct pair *pair)
{
    enum { FIRST_GUESS_OF_SPIKE_US = 20000 };
    evidence->spike_us = FIRST_GUESS_OF_SPIKE_US;
    sum_controls(evidence, pair);
    sum_controls(evidence, pair); /* Now with a scale to judge by. */
    evidence->spike_us = measure_spike(evidence, pair);
}
