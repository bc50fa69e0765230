#include "analysis/diff/parts.h"

#include "analysis/diff/setup.h"
#include "buildtally/file.h"

#include <math.h>

struct split {
    const struct pair *pair;
    const struct changes *changes;
    const struct load *load;
    struct parts *parts;
    const char *edited; /* The file whose edit most likely set off the rest. */
};

static struct item *file_at(const struct split *unit, uint32_t number)
{
    return pair_item(unit->pair, SPAN_HEADER, number);
}

/* File 0 is the source, here and in the next two. */
static const char *file_name(const struct split *unit, uint32_t number)
{
    const struct pair *pair = unit->pair;
    return number && number != pair->source ? pair_file(pair, number)->path : pair->source_path;
}

/* Zeros where it is not known. */
static struct input_version version_of(const struct split *unit, uint32_t number, enum side side)
{
    number = number ? number : unit->pair->source;
    return number ? pair_file(unit->pair, number)->versions[side] : (struct input_version){0};
}

static int64_t lines_gained(const struct split *unit, uint32_t number)
{
    const struct input_version old = version_of(unit, number, OLD);
    const struct input_version new = version_of(unit, number, NEW);
    return (old.id && !old.hash) || (new.id && !new.hash) ? 0 : new.lines - old.lines;
}

/* The one whose length changed most, and among equals the source. */
static uint32_t likeliest_edit(const struct split *unit)
{
    const struct ids *files = &unit->pair->present[SPAN_HEADER];
    uint32_t best = 0;
    for (size_t i = 0; i < files->count; i++)
        if (changes_file_state(unit->changes, files->items[i]) == FILE_EDITED &&
            (!best || llabs(lines_gained(unit, files->items[i])) > llabs(lines_gained(unit, best))))
            best = files->items[i];
    return best == unit->pair->source ? 0 : best;
}

static struct cause growth_of(const struct split *unit, uint32_t number)
{
    const char *name = file_name(unit, number);
    return (struct cause){number ? CAUSE_HEADER : CAUSE_SOURCE, name, .file = name,
                          .lines_gained = lines_gained(unit, number)};
}

/* The most that the change in a count could cost, where the old count took `old_us`. */
static double most_us(const struct load *load, int64_t old_us, int64_t old_count, int64_t more)
{
    return COST_SPREAD * load->scales[OLD] * (double)old_us * (double)more / (double)max_i64(old_count, 1);
}

static double most_in_front_end_us(const struct split *unit)
{
    int64_t counts[SIDE_COUNT] = {0};
    for (enum work work = 0; work < WORK_BACK_END; work++)
        for (enum side side = OLD; side < SIDE_COUNT; side++)
            counts[side] += unit->changes->events[work][side];
    return most_us(unit->load, unit->pair->entries[OLD]->compile.frontend_us, counts[OLD],
                   counts[NEW] - counts[OLD]);
}

/* Without a trace, a file is priced by its lines. A short unit's time is mostly the compiler's start, which
 * overprices a line. But the new lines cannot have taken longer than the new compile. */
static struct estimate estimate_by_lines(const struct changes *changes, int64_t more)
{
    const int64_t *lines = changes->lines;
    const struct state_entry *const *entries = changes->pair->entries;
    const double line_us =
        fmin((double)compile_cost_us(&entries[OLD]->compile) / (double)max_i64(lines[OLD], 1),
             (double)compile_cost_us(&entries[NEW]->compile) / (double)max_i64(lines[NEW] - lines[OLD], 1));
    const double price_us = line_us * (double)more;
    return (struct estimate){price_us, .in_cpu = price_us,
                             .bounds = {price_us / COST_SPREAD, price_us * COST_SPREAD}};
}

/* The outermost file of the include chain to this one that only `side` has. */
static uint32_t outermost_new_header(const struct split *unit, uint32_t number, enum side side)
{
    const enum file_state state = changes_file_state(unit->changes, number);
    uint32_t outermost = number;
    /* The count ends a circle, which only a damaged trace can hold. */
    for (size_t left = unit->pair->present[SPAN_HEADER].count;
         left && (number = file_at(unit, number)->within[side]); left--) {
        /* Going by spans alone, a project header above a system one may only have been too quick to show. */
        if (!unit->changes->has_dependencies && path_is_absolute(file_name(unit, outermost)) &&
            !path_is_absolute(file_name(unit, number)))
            break;
        outermost = changes_file_state(unit->changes, number) == state ? number : outermost;
    }
    return outermost;
}

static struct estimate estimate_included_file(const struct split *unit, uint32_t number)
{
    if (!unit->changes->is_traced)
        return estimate_by_lines(unit->changes, lines_gained(unit, number));
    const int64_t *time_us = file_at(unit, number)->time_us;
    return estimate_certain(estimate_of(unit->load, time_us[OLD], time_us[NEW]).change);
}

/* One part for each #include that only `side` has, with all the files that it alone brings in. */
static void add_includes(struct split *unit, enum side side)
{
    const struct ids *files = &unit->pair->present[SPAN_HEADER];
    struct map by_header = {0};
    for (size_t i = 0; i < files->count; i++) {
        const uint32_t number = files->items[i];
        if (!pair_file(unit->pair, number)->has_includer[side] ||
            changes_file_state(unit->changes, number) != (side == NEW ? FILE_ADDED : FILE_REMOVED))
            continue;
        const uint32_t header = outermost_new_header(unit, number, side);
        const uint32_t includer = file_at(unit, header)->within[side];
        const size_t index = map_intern_index(&by_header, digest_pair(header, 0), unit->parts->count);
        if (index == unit->parts->count)
            VECTOR_PUSH(unit->parts, (struct part){{side == NEW ? CAUSE_INCLUDE_ADDED : CAUSE_INCLUDE_REMOVED,
                                                    file_name(unit, header), file_name(unit, includer),
                                                    .file = file_name(unit, includer)},
                                                   .side = side,
                                                   .includer_version = version_of(unit, includer, side).id});
        const struct estimate estimate = estimate_included_file(unit, number);
        estimate_add(&unit->parts->items[index].estimate, &estimate);
    }
    map_release(&by_header);
}

static void add_part(struct split *unit, struct cause cause, const int64_t time_us[SIDE_COUNT],
                     double bound_us)
{
    const int64_t(*events)[SIDE_COUNT] = unit->changes->events;
    struct part part = {cause, .estimate = estimate_of(unit->load, time_us[OLD], time_us[NEW])};
    for (enum work work = 0; work < WORK_COUNT; work++)
        part.more_events[work] = events[work][NEW] - events[work][OLD];
    part.estimate.bounds[1] = bound_us;
    VECTOR_PUSH(unit->parts, part);
}

/* Such a part may hold what the edit did to the front end's counts and constant expressions. */
static void add_edited_part(struct split *unit, struct cause cause, const int64_t time_us[SIDE_COUNT])
{
    const int64_t *evaluating_us = unit->changes->evaluating_us;
    add_part(unit, cause, time_us, most_in_front_end_us(unit));
    unit->parts->items[unit->parts->count - 1].evaluation =
        estimate_of(unit->load, evaluating_us[OLD], evaluating_us[NEW]);
}

/* To the part that was added last. */
static void add_detail(struct split *unit, enum span_kind kind, uint32_t number)
{
    const struct item *item = pair_item(unit->pair, kind, number);
    VECTOR_PUSH(&unit->parts->details,
                (struct detail){(uint32_t)unit->parts->count - 1, kind, item_side(item), number,
                                item->ids[item_side(item)],
                                .estimate = estimate_of(unit->load, item->time_us[OLD], item->time_us[NEW])});
}

static void add_details_within(struct split *unit, enum span_kind kind, uint32_t header)
{
    const struct ids *present = &unit->pair->present[kind];
    for (size_t i = 0; i < present->count; i++) {
        const struct item *item = pair_item(unit->pair, kind, present->items[i]);
        if (item->within[item_side(item)] == header)
            add_detail(unit, kind, present->items[i]);
    }
}

/* A part for each edited header, and one for all the others. */
static void add_headers(struct split *unit)
{
    const struct ids *files = &unit->pair->present[SPAN_HEADER];
    int64_t others_us[SIDE_COUNT] = {0};
    struct ids others = {0};
    bool may_hold_edit = false;
    for (size_t i = 0; i < files->count; i++) {
        const uint32_t number = files->items[i];
        const int64_t *time_us = file_at(unit, number)->time_us;
        const enum file_state state = changes_file_state(unit->changes, number);
        if (state == FILE_ADDED || state == FILE_REMOVED || !(time_us[OLD] || time_us[NEW]))
            continue;
        if (state == FILE_EDITED) {
            add_edited_part(unit, growth_of(unit, number), time_us);
            add_details_within(unit, SPAN_TEMPLATE, number);
            continue;
        }
        others_us[OLD] += time_us[OLD];
        others_us[NEW] += time_us[NEW];
        may_hold_edit |= state == FILE_UNKNOWN && !unit->changes->has_edits;
        VECTOR_PUSH(&others, number);
    }
    add_part(unit, (struct cause){CAUSE_HEADER, .via = unit->edited, .file = unit->edited}, others_us,
             may_hold_edit ? most_in_front_end_us(unit) : 0);
    for (size_t i = 0; i < others.count; i++)
        add_detail(unit, SPAN_HEADER, others.items[i]);
    free(others.items);
}

/* The front end outside all headers, which holds most instantiations, and the back end. */
static void add_rest(struct split *unit, uint32_t edit)
{
    const struct compile *old = &unit->pair->entries[OLD]->compile;
    const struct compile *new = &unit->pair->entries[NEW]->compile;
    const int64_t *in_headers_us = unit->pair->in_headers_us;
    const int64_t *events = unit->changes->events[WORK_BACK_END];
    const struct cause instances = {CAUSE_INSTANTIATION, .via = unit->edited, .file = unit->edited};
    add_edited_part(unit, edit ? instances : growth_of(unit, 0),
                    (int64_t[]){max_i64(old->total_us - old->backend_us - in_headers_us[OLD], 0),
                                max_i64(new->total_us - new->backend_us - in_headers_us[NEW], 0)});
    add_details_within(unit, SPAN_TEMPLATE, 0);
    add_part(unit, (struct cause){CAUSE_FUNCTION, .via = unit->edited, .file = unit->edited},
             (int64_t[]){old->backend_us, new->backend_us},
             most_us(unit->load, old->backend_us, events[OLD], events[NEW] - events[OLD]));
    add_details_within(unit, SPAN_FUNCTION, 0);
}

/* Without a trace only the whole compile is timed. What the lines do not predict goes to the largest part. */
static void add_unpredicted_time(const struct changes *changes, const struct load *load, struct part *parts,
                                 size_t count)
{
    if (!load->has_cpu)
        return; /* Wall time alone could be all load. */
    struct estimate rest = estimate_of_whole(load, changes->pair);
    struct part *largest = parts;
    for (struct part *part = parts; part < parts + count; part++) {
        rest.change -= part->estimate.change;
        rest.in_cpu -= part->estimate.in_cpu;
        largest = fabs(part->estimate.change) > fabs(largest->estimate.change) ? part : largest;
    }
    estimate_add(&largest->estimate, &rest);
}

void parts_of_edits(const struct changes *changes, const struct load *load, struct parts *parts)
{
    struct load of_rest = *load;
    struct split unit = {changes->pair, changes, &of_rest, .parts = parts};
    const uint32_t edit = likeliest_edit(&unit);
    const size_t first = parts->count;
    unit.edited = file_name(&unit, edit);
    add_includes(&unit, NEW);
    add_includes(&unit, OLD);
    if (changes->is_traced) {
        for (size_t i = first; i < parts->count; i++)
            of_rest.cpu_change -= parts->items[i].estimate.change;
        add_headers(&unit);
        add_rest(&unit, edit);
    } else {
        VECTOR_PUSH(parts, (struct part){growth_of(&unit, edit),
                                         .estimate = estimate_by_lines(changes, lines_gained(&unit, edit))});
        add_unpredicted_time(changes, load, parts->items + first, parts->count - first);
    }
}

/* The counts bound it either way. */
static struct estimate estimate_traced_whole(const struct changes *changes, const struct load *load,
                                             enum cause_kind kind)
{
    struct estimate whole = estimate_of_whole(load, changes->pair);
    int64_t old_events = 0;
    for (enum work work = 0; work < WORK_COUNT; work++)
        old_events += changes->events[work][OLD];
    whole.bounds[1] =
        most_us(load, changes->pair->entries[OLD]->compile.total_us, old_events, changes->differing_events);
    /* The precompiled header's own compile counts in full, so the parsing that moved to its units must too.
     */
    const int64_t *in_headers_us = changes->pair->in_headers_us;
    if (kind == CAUSE_PCH_CHANGED)
        whole.bounds[1] +=
            COST_SPREAD * fabs(estimate_of(load, in_headers_us[OLD], in_headers_us[NEW]).change);
    whole.bounds[0] = -whole.bounds[1];
    return whole;
}

struct part part_of_whole(const struct changes *changes, const struct load *load, struct cause cause)
{
    if (changes->is_traced && (cause.kind == CAUSE_FLAGS || cause.kind == CAUSE_PCH_CHANGED))
        return (struct part){cause, .estimate = estimate_traced_whole(changes, load, cause.kind)};
    if (cause.kind == CAUSE_FLAGS && !setup_flags_shape_code(&cause)) {
        struct part part = {cause, .estimate =
                                       estimate_by_lines(changes, changes->lines[NEW] - changes->lines[OLD])};
        add_unpredicted_time(changes, load, &part, 1);
        return part;
    }
    /* No count says what the rest do, but that they do much is sure. Wall time alone could be all load. */
    cause.is_unpriced = !load->has_cpu && (cause.kind == CAUSE_COMPILER || !changes->is_traced);
    return (struct part){cause, .estimate = estimate_certain(
                                    cause.is_unpriced ? 0 : estimate_of_whole(load, changes->pair).change)};
}

void parts_release(struct parts *parts)
{
    free(parts->items);
    free(parts->details.items);
}
