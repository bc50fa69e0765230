/* Each moment of a compile is in a header, in the rest of the front end, or in the back end, and goes to one
 * cause. */
#include "analysis/diff/attribution.h"

#include "buildtally/file.h"

struct attribution {
    const struct pair *pair;
    const struct changes *changes;
    const struct noise *noise;
    struct causes *causes;
    const char *edited; /* The file whose edit most likely set off the rest. */
};

static struct item *file_at(const struct attribution *unit, uint32_t number)
{
    return pair_item(unit->pair, SPAN_HEADER, number);
}

static enum file_state state_of(const struct attribution *unit, uint32_t number)
{
    return changes_file_state(unit->changes, number, unit->noise->spike_us);
}

static const char *file_name(const struct attribution *unit, uint32_t number)
{
    const struct pair *pair = unit->pair;
    return number && number != pair->source ? pair_file(pair, number)->path : pair->source_path;
}

/* Zeros where it is not known. File 0 is the source. */
static struct input_version version_of(const struct attribution *unit, uint32_t number, enum side side)
{
    number = number ? number : unit->pair->source;
    return number ? pair_file(unit->pair, number)->versions[side] : (struct input_version){0};
}

/* The outermost file of the include chain to this one that only `side` has. */
static uint32_t outermost_new_header(struct attribution *unit, uint32_t number, enum side side)
{
    enum { DEEPEST_INCLUDE = 256 };
    const enum file_state state = state_of(unit, number);
    uint32_t outermost = number;
    for (int depth = 0; depth < DEEPEST_INCLUDE && (number = file_at(unit, number)->within[side]); depth++) {
        /* Going by spans alone, a project header above a system one may only have been too quick to show. */
        if (!unit->changes->has_dependencies && path_is_absolute(file_name(unit, outermost)) &&
            !path_is_absolute(file_name(unit, number)))
            break;
        outermost = state_of(unit, number) == state ? number : outermost;
    }
    return outermost;
}

static void attribute_includes(struct attribution *unit, enum side side)
{
    const struct ids *files = &unit->pair->present[SPAN_HEADER];
    struct causes *causes = unit->causes;
    struct map by_header = {0};
    for (size_t i = 0; i < files->count; i++) {
        const uint32_t number = files->items[i];
        if (!pair_file(unit->pair, number)->total_us[side] ||
            state_of(unit, number) != (side == NEW ? FILE_ADDED : FILE_REMOVED))
            continue;
        const uint32_t header = outermost_new_header(unit, number, side);
        const uint32_t includer = file_at(unit, header)->within[side];
        const size_t index = map_intern_index(&by_header, digest_pair(header, 0), causes->count);
        if (index == causes->count)
            VECTOR_PUSH(causes,
                        (struct cause){side == NEW ? CAUSE_INCLUDE_ADDED : CAUSE_INCLUDE_REMOVED,
                                       file_name(unit, header), file_name(unit, includer), .side = side,
                                       .includer_version = version_of(unit, includer, side).id});
        const int64_t *time_us = file_at(unit, number)->time_us;
        causes->items[index].delta.certain_us += noise_change_us(unit->noise, time_us[OLD], time_us[NEW]);
    }
    map_release(&by_header);
}

/* What the change in the number of events of one kind could cost. */
static int64_t plausible_us(const struct attribution *unit, enum work work)
{
    const struct compile *old = &unit->pair->entries[OLD]->compile;
    const int64_t(*events)[SIDE_COUNT] = unit->changes->events;
    const int64_t front_events =
        events[WORK_PARSING][OLD] + events[WORK_INSTANTIATING][OLD] + events[WORK_OTHER_FRONT_END][OLD];
    const double event_us = work == WORK_BACK_END
                                ? (double)old->backend_us / (double)max_i64(events[work][OLD], 1)
                                : (double)old->frontend_us / (double)max_i64(front_events, 1);
    /* An instantiation is counted only where it is the outermost, and holds many more. */
    const double weight = work == WORK_INSTANTIATING ? NEW_WORK_FACTOR * 2 : NEW_WORK_FACTOR;
    return (int64_t)(weight * event_us * (double)(events[work][NEW] - events[work][OLD]));
}

/* The change in an instantiation or function if this unit alone proves it; else 0. */
static int64_t certain_change_us(const struct attribution *unit, enum span_kind kind, const struct item *item)
{
    enum { WARY_SPIKES = 5, MANY_INSTANCES = 10 };
    if (!unit->changes->has_other_work)
        return 0;
    const int64_t *events = unit->changes->events[kind == SPAN_TEMPLATE ? WORK_INSTANTIATING : WORK_BACK_END];

    if (kind == SPAN_TEMPLATE ? item_is_one_sided(item) && llabs(events[NEW] - events[OLD]) >= MANY_INSTANCES
                              : events[NEW] != events[OLD])
        return noise_change_beyond_us(unit->noise, item->time_us, CLEAR_RATIO);
    /* With about as many of them as before, one that stands out was most likely interrupted. */
    struct noise wary = *unit->noise;
    wary.spike_us *= WARY_SPIKES;
    return noise_change_beyond_us(&wary, item->time_us, GROSS_RATIO);
}

struct certain_changes {
    int64_t sum_us, largest_us;
    uint32_t leader; /* The item with the largest. */
};

/* Among the instantiations in one file, or among the functions. */
static struct certain_changes sum_certain_changes(const struct attribution *unit, enum span_kind kind,
                                                  uint32_t within)
{
    struct certain_changes changes = {0};
    for (size_t i = 0; i < unit->pair->present[kind].count; i++) {
        const uint32_t number = unit->pair->present[kind].items[i];
        const struct item *item = pair_item(unit->pair, kind, number);
        const int64_t change_us =
            item->within[item_side(item)] == within ? certain_change_us(unit, kind, item) : 0;
        changes.sum_us += change_us;
        if (llabs(change_us) > changes.largest_us)
            changes = (struct certain_changes){changes.sum_us, llabs(change_us), number};
    }
    return changes;
}

/* For the cause that was added last. */
static void list_template_deltas(struct attribution *unit, uint32_t within, bool are_all_certain)
{
    const struct ids *instances = &unit->pair->present[SPAN_TEMPLATE];
    const struct noise without_spikes = {.load_factor = unit->noise->load_factor};
    for (size_t i = 0; i < instances->count; i++) {
        const struct item *item = pair_item(unit->pair, SPAN_TEMPLATE, instances->items[i]);
        const int64_t change_us = noise_change_beyond_us(&without_spikes, item->time_us, CLEAR_RATIO);
        const enum side side = change_us > 0 ? NEW : OLD;
        if (change_us && item->within[side] == within && item->ids[side])
            VECTOR_PUSH(&unit->causes->templates,
                        (struct template_delta){
                            (uint32_t)unit->causes->count - 1, instances->items[i], item->ids[side],
                            are_all_certain || certain_change_us(unit, SPAN_TEMPLATE, item),
                            item_is_one_sided(item), .change_us = change_us});
    }
}

static int64_t lines_gained(const struct attribution *unit, uint32_t within)
{
    const uint32_t number = within ? within : unit->pair->source;
    if (!number || state_of(unit, number) != FILE_EDITED)
        return 0;
    return version_of(unit, number, NEW).lines - version_of(unit, number, OLD).lines;
}

/* Adds the cause for an edited header's self time, or with `within` 0 for the front end outside all headers.
 * It is a CAUSE_INSTANTIATION if instantiations explain more of the change than parsing does. */
static struct cause attribute_front(struct attribution *unit, uint32_t within,
                                    const int64_t time_us[SIDE_COUNT], bool is_edited)
{
    enum { PLAUSIBLE_LINE_US = 50 };
    const struct noise *noise = unit->noise;
    const int64_t instances_us = sum_certain_changes(unit, SPAN_TEMPLATE, within).sum_us;
    const int64_t whole_us = is_edited ? noise_change_beyond_us(noise, time_us, GROSS_RATIO) : 0;
    const int64_t lines = lines_gained(unit, within);
    /* Event counts are of the whole unit, so once includes changed they say nothing of one file. */
    const bool counts_tell = !unit->changes->has_other_includes;
    const int64_t by_parsing_us =
        (is_edited && counts_tell ? plausible_us(unit, WORK_PARSING) : 0) + lines * PLAUSIBLE_LINE_US;
    const int64_t by_instantiating_us = counts_tell ? plausible_us(unit, WORK_INSTANTIATING) : 0;
    const int64_t change_us = noise_change_us(noise, time_us[OLD], time_us[NEW]);
    const int64_t certain_us = whole_us ? whole_us : instances_us;
    const struct delta delta = {
        certain_us, change_us - certain_us,
        by_parsing_us + by_instantiating_us +
            (is_edited && counts_tell ? plausible_us(unit, WORK_OTHER_FRONT_END) : 0)};

    /* Half of what a new instance costs, such as laying it out, may lie outside its span. */
    const bool is_instances = !is_edited || 3 * llabs(instances_us) > llabs(change_us) ||
                              llabs(by_instantiating_us) > llabs(by_parsing_us);
    const struct cause cause =
        is_instances ? (struct cause){CAUSE_INSTANTIATION,
                                      .via = within ? file_name(unit, within) : unit->edited, .delta = delta}
                     : (struct cause){within ? CAUSE_HEADER : CAUSE_SOURCE, file_name(unit, within),
                                      .delta = delta, .lines_gained = lines};
    VECTOR_PUSH(unit->causes, cause);
    if (is_instances)
        list_template_deltas(unit, within, whole_us != 0);
    return cause;
}

/* Returns the cause that explains most, or a zeroed one. */
static struct cause attribute_headers(struct attribution *unit)
{
    const struct ids *files = &unit->pair->present[SPAN_HEADER];
    struct cause leader = {0};
    int64_t leader_us = -1;
    for (size_t i = 0; i < files->count; i++) {
        const uint32_t number = files->items[i];
        const struct item *file = file_at(unit, number);
        const enum file_state state = state_of(unit, number);
        const bool is_suspect = state == FILE_UNKNOWN && unit->changes->has_other_work &&
                                noise_change_beyond_us(unit->noise, file->time_us, CLEAR_RATIO);
        if (number == unit->pair->source || (state != FILE_EDITED && !is_suspect))
            continue;
        const struct cause cause = attribute_front(unit, number, file->time_us, true);
        const int64_t size_us = llabs(cause.delta.certain_us + cause.delta.uncertain_us);
        if (size_us > leader_us) {
            leader = cause;
            leader_us = size_us;
        }
    }
    return leader;
}

/* The change goes to `front`, whose new code the back end had to compile, unless one function stands out. */
static void attribute_back_end(struct attribution *unit, const struct cause *front)
{
    const struct pair *pair = unit->pair;
    const struct certain_changes certain = sum_certain_changes(unit, SPAN_FUNCTION, 0);
    const int64_t change_us = noise_change_us(unit->noise, pair->entries[OLD]->compile.backend_us,
                                              pair->entries[NEW]->compile.backend_us);

    const struct delta delta = {certain.sum_us, change_us - certain.sum_us,
                                plausible_us(unit, WORK_BACK_END)};
    /* Inlining into a function is often billed to the whole module, so a tenth is enough to lead. */
    const bool has_leader = 10 * certain.largest_us > llabs(change_us);
    const int64_t *instantiations = unit->changes->events[WORK_INSTANTIATING];
    const int64_t front_us = llabs(front->delta.certain_us + front->delta.uncertain_us);
    const bool follows_front =
        front->kind == CAUSE_INSTANTIATION
            ? instantiations[OLD] != instantiations[NEW] && (!has_leader || certain.largest_us < front_us)
            : !has_leader && 3 * front_us > llabs(change_us);
    struct cause cause = follows_front ? *front : (struct cause){CAUSE_FUNCTION, .via = unit->edited};
    if (!follows_front && has_leader) {
        const struct item *leader = pair_item(pair, SPAN_FUNCTION, certain.leader);
        cause.side = item_side(leader);
        cause.function = leader->ids[cause.side];
    }
    cause.delta = delta;
    VECTOR_PUSH(unit->causes, cause);
}

/* The source if that was edited, else the edited header with the most time. */
static const char *likeliest_edit(struct attribution *unit)
{
    const struct pair *pair = unit->pair;
    uint32_t best = 0;
    for (size_t i = 0; i < pair->present[SPAN_HEADER].count; i++) {
        const uint32_t number = pair->present[SPAN_HEADER].items[i];
        if (state_of(unit, number) == FILE_EDITED &&
            (!best || number == pair->source ||
             (best != pair->source &&
              file_at(unit, number)->time_us[NEW] > file_at(unit, best)->time_us[NEW])))
            best = number;
    }
    return file_name(unit, best);
}

void attribute_to_edits(const struct changes *changes, const struct noise *noise, struct causes *causes)
{
    const struct pair *pair = changes->pair;
    struct attribution unit = {pair, changes, noise, .causes = causes};
    const int64_t outside_us[SIDE_COUNT] = {
        pair->entries[OLD]->compile.frontend_us - pair->in_headers_us[OLD],
        pair->entries[NEW]->compile.frontend_us - pair->in_headers_us[NEW]};
    unit.edited = likeliest_edit(&unit);
    attribute_includes(&unit, NEW);
    attribute_includes(&unit, OLD);
    const struct cause in_headers = attribute_headers(&unit);
    const struct cause outside =
        attribute_front(&unit, 0, outside_us, !pair->source || state_of(&unit, pair->source) != FILE_SAME);

    const bool is_led_by_header = llabs(in_headers.delta.certain_us) > llabs(outside.delta.certain_us);
    attribute_back_end(&unit, is_led_by_header ? &in_headers : &outside);
}
