/* Splits the change in one unit among its causes. Each moment of a compile is in a header, in the rest of the
 * front end, or in the back end, and is priced once. */
#include "buildtally/file.h"
#include "commands/history/compare.h"
#include "formats/source.h"
#include "store/versions.h"

#include <inttypes.h>

struct pricing {
    struct comparison *comparison;
    const struct pair *pair;
    const struct evidence *evidence;
    struct arena arena;

    const char *edited; /* The file whose edit most likely set off the rest. */
};

static struct item *file_at(const struct pricing *pricing, uint32_t number)
{
    return pair_item(pricing->pair, SPAN_HEADER, number);
}

static enum file_state state_of(const struct pricing *pricing, uint32_t number)
{
    return evidence_of_file(pricing->evidence, pricing->pair, file_at(pricing, number));
}

static const char *file_name(struct pricing *pricing, uint32_t number)
{
    const struct state_entry *unit = pricing->pair->entries[NEW];
    if (number && number != pricing->pair->source)
        return pair_name(pricing->pair, SPAN_HEADER, number, &pricing->arena);
    /* Not the unit's name, which may end in its target. */
    return unit->source ? key_shown(unit->source, pricing->pair->lookups[NEW]->database->layout.build_prefix,
                                    &pricing->arena)
                        : unit->name;
}

static struct version version_of(struct pricing *pricing, uint32_t number, enum side side)
{
    struct version version = {.includes = ""};
    number = number ? number : pricing->pair->source;
    if (number && file_at(pricing, number)->versions[side])
        store_version(pricing->pair->lookups[side]->database->store, file_at(pricing, number)->versions[side],
                      &version, &pricing->arena);
    return version;
}

/* Says which line of `includer` brings in `cause->name`, where the includer's lines are known. */
static void find_include_line(struct pricing *pricing, uint32_t includer, enum side side, struct cause *cause)
{
    const char *lines = version_of(pricing, includer, side).includes;
    cause->via = file_name(pricing, includer);
    for (struct include_line include; source_next_include(&lines, &include);) {
        const char *name = path_sure_end(
            &pricing->arena, arena_copy(&pricing->arena, include.name.bytes, include.name.length));
        if (text_same(cause->name, name) ||
            text_ends(cause->name, arena_format(&pricing->arena, "/%s", name))) {
            cause->via = arena_format(&pricing->arena, "%s:%" PRIu32, cause->via, include.line);
            cause->detail = arena_copy(&pricing->arena, include.spelling.bytes, include.spelling.length);
            return;
        }
    }
}

/* The outermost file on the way to this one that only its side has. */
static uint32_t entry_of(struct pricing *pricing, uint32_t number, enum side side)
{
    enum { DEEPEST_INCLUDE = 256 };
    const enum file_state state = state_of(pricing, number);
    uint32_t entry = number;
    for (int depth = 0; depth < DEEPEST_INCLUDE && (number = file_at(pricing, number)->within[side]);
         depth++) {
        /* Going by spans alone, a project header above a system one may only have been too quick to show. */
        if (!pricing->evidence->has_dependencies && path_is_absolute(file_name(pricing, entry)) &&
            !path_is_absolute(file_name(pricing, number)))
            break;
        entry = state_of(pricing, number) == state ? number : entry;
    }
    return entry;
}

static void price_includes(struct pricing *pricing, enum side side)
{
    const struct ids *files = &pricing->pair->present[SPAN_HEADER];
    struct map positions = {0};
    VECTOR(struct cause) causes = {0};
    for (size_t i = 0; i < files->count; i++) {
        const struct item *file = file_at(pricing, files->items[i]);
        if (!file->with_nested_us[side] ||
            state_of(pricing, files->items[i]) != (side == NEW ? FILE_ADDED : FILE_REMOVED))
            continue;
        const uint32_t entry = entry_of(pricing, files->items[i], side);
        const uint32_t position = map_intern(&positions, digest_pair(entry, 0), (uint32_t)causes.count + 1);
        if (position > causes.count) {
            VECTOR_PUSH(&causes, (struct cause){side == NEW ? CAUSE_INCLUDE_ADDED : CAUSE_INCLUDE_REMOVED,
                                                file_name(pricing, entry), .units = 0});
            find_include_line(pricing, file_at(pricing, entry)->within[side], side,
                              &causes.items[position - 1]);
        }
        causes.items[position - 1].price.clear_us +=
            evidence_change_us(pricing->evidence, file->time_us[OLD], file->time_us[NEW]);
    }
    for (size_t i = 0; i < causes.count; i++)
        comparison_add(pricing->comparison, causes.items[i]);
    map_release(&positions);
    free(causes.items);
}

/* What the change in the number of events of one kind could cost. */
static int64_t plausible_us(const struct pricing *pricing, enum work work)
{
    const struct compile *old = &pricing->pair->entries[OLD]->compile;
    const int64_t(*events)[SIDE_COUNT] = pricing->evidence->events;
    const int64_t front_events =
        events[WORK_PARSING][OLD] + events[WORK_INSTANTIATING][OLD] + events[WORK_OTHER_FRONT_END][OLD];
    const double event_us = work == WORK_BACK_END
                                ? (double)old->backend_us / (double)max_i64(events[work][OLD], 1)
                                : (double)old->frontend_us / (double)max_i64(front_events, 1);
    /* An instantiation is counted only where it is the outermost, and holds many more. */
    const double weight = work == WORK_INSTANTIATING ? COSTLIER * 2 : COSTLIER;
    return (int64_t)(weight * event_us * (double)(events[work][NEW] - events[work][OLD]));
}

/* The change in an instantiation or function, where it needs no other unit to bear it out; else 0. */
static int64_t sure_change_us(const struct pricing *pricing, enum span_kind kind, const struct item *item)
{
    enum { WARY_SPIKES = 5, MANY_INSTANCES = 10 };
    if (!pricing->evidence->has_other_work)
        return 0;
    const int64_t *events =
        pricing->evidence->events[kind == SPAN_TEMPLATE ? WORK_INSTANTIATING : WORK_BACK_END];
    const bool is_one_sided = !item->ids[OLD] || !item->ids[NEW];
    if (kind == SPAN_TEMPLATE ? is_one_sided && llabs(events[NEW] - events[OLD]) >= MANY_INSTANCES
                              : events[NEW] != events[OLD])
        return evidence_clear_change_us(pricing->evidence, item->time_us);
    /* With about as many of them as before, one that stands out was most likely interrupted. */
    struct evidence wary = *pricing->evidence;
    wary.spike_us *= WARY_SPIKES;
    return evidence_change_beyond_us(&wary, item->time_us, GROSS_RATIO);
}

struct sure_changes {
    int64_t sum_us, largest_us;
    uint32_t leader; /* The item with the largest. */
};

/* Among the instantiations in one file, or among the functions. */
static struct sure_changes sum_sure_changes(const struct pricing *pricing, enum span_kind kind,
                                            uint32_t within)
{
    struct sure_changes changes = {0};
    for (size_t i = 0; i < pricing->pair->present[kind].count; i++) {
        const uint32_t number = pricing->pair->present[kind].items[i];
        const struct item *item = pair_item(pricing->pair, kind, number);
        const int64_t change_us =
            item->within[item->ids[NEW] ? NEW : OLD] == within ? sure_change_us(pricing, kind, item) : 0;
        changes.sum_us += change_us;
        if (llabs(change_us) > changes.largest_us)
            changes = (struct sure_changes){changes.sum_us, llabs(change_us), number};
    }
    return changes;
}

static void cast_votes(struct pricing *pricing, uint32_t within, uint32_t cause, bool is_all_priced)
{
    const struct ids *instances = &pricing->pair->present[SPAN_TEMPLATE];
    for (size_t i = 0; cause && i < instances->count; i++) {
        const struct item *item = pair_item(pricing->pair, SPAN_TEMPLATE, instances->items[i]);
        const int64_t change_us =
            evidence_change_us(pricing->evidence, item->time_us[OLD], item->time_us[NEW]);
        const enum side side = change_us > 0 ? NEW : OLD;
        const bool is_clear = evidence_change_beyond_us(&(struct evidence){.scale = pricing->evidence->scale},
                                                        item->time_us, CLEAR_RATIO) != 0;
        if (item->within[side] == within && item->ids[side] && is_clear)
            VECTOR_PUSH(&pricing->comparison->votes,
                        (struct vote){cause, instances->items[i], item->ids[side], change_us,
                                      is_all_priced || sure_change_us(pricing, SPAN_TEMPLATE, item),
                                      !item->ids[!side]});
    }
}

static int64_t lines_gained(const struct pricing *pricing, uint32_t within)
{
    const uint32_t number = within ? within : pricing->pair->source;
    if (!number || state_of(pricing, number) != FILE_EDITED)
        return 0;
    return pair_version(pricing->pair, file_at(pricing, number), NEW).lines -
           pair_version(pricing->pair, file_at(pricing, number), OLD).lines;
}

/* Prices a stretch of the front end: an edited header's own time, or all that is in no header (`within` 0).
 * It goes to instantiations if those explain more of it than parsing does. */
static struct cause price_front(struct pricing *pricing, uint32_t within, const int64_t time_us[SIDE_COUNT],
                                bool is_edited)
{
    enum { PLAUSIBLE_LINE_US = 50 };
    const struct evidence *evidence = pricing->evidence;
    const int64_t instances_us = sum_sure_changes(pricing, SPAN_TEMPLATE, within).sum_us;
    const int64_t whole_us = is_edited ? evidence_change_beyond_us(evidence, time_us, GROSS_RATIO) : 0;
    const int64_t lines = lines_gained(pricing, within);
    /* The counts are the unit's, so where includes changed they say nothing of this stretch. */
    const bool counts_tell = !evidence->has_other_includes;
    const int64_t by_parsing_us =
        (is_edited && counts_tell ? plausible_us(pricing, WORK_PARSING) : 0) + lines * PLAUSIBLE_LINE_US;
    const int64_t by_instantiating_us = counts_tell ? plausible_us(pricing, WORK_INSTANTIATING) : 0;
    const int64_t change_us = evidence_change_us(evidence, time_us[OLD], time_us[NEW]);
    const int64_t clear_us = whole_us ? whole_us : instances_us;
    const struct price price = {
        clear_us, change_us - clear_us,
        by_parsing_us + by_instantiating_us +
            (is_edited && counts_tell ? plausible_us(pricing, WORK_OTHER_FRONT_END) : 0)};

    /* Half of what a new instance costs, such as laying it out, may lie outside its span. */
    const bool is_instances = !is_edited || 3 * llabs(instances_us) > llabs(change_us) ||
                              llabs(by_instantiating_us) > llabs(by_parsing_us);
    const struct cause cause =
        is_instances ? (struct cause){CAUSE_INSTANTIATION, MANY_TEMPLATES,
                                      within ? file_name(pricing, within) : pricing->edited, .price = price}
                     : (struct cause){
                           within ? CAUSE_HEADER : CAUSE_SOURCE, file_name(pricing, within), NULL,
                           lines ? arena_format(&pricing->arena, "%+" PRId64 " lines of code", lines) : NULL,
                           .price = price};
    const uint32_t position = comparison_add(pricing->comparison, cause);
    if (is_instances)
        cast_votes(pricing, within, position, whole_us != 0);
    return cause;
}

/* Returns the cause that explains most. */
static struct cause price_headers(struct pricing *pricing)
{
    const struct ids *files = &pricing->pair->present[SPAN_HEADER];
    struct cause leader = {0};
    for (size_t i = 0; i < files->count; i++) {
        const uint32_t number = files->items[i];
        const struct item *file = file_at(pricing, number);
        const enum file_state state = state_of(pricing, number);
        const bool is_suspect = state == FILE_DOUBTFUL && pricing->evidence->has_other_work &&
                                evidence_clear_change_us(pricing->evidence, file->time_us);
        if (number == pricing->pair->source || (state != FILE_EDITED && !is_suspect))
            continue;
        const struct cause cause = price_front(pricing, number, file->time_us, true);
        if (!leader.name || llabs(cause.price.clear_us + cause.price.vague_us) >
                                llabs(leader.price.clear_us + leader.price.vague_us))
            leader = cause;
    }
    return leader;
}

/* Code that new instances or a longer file bring to the back end is theirs, unless one function stands out.
 */
static void price_back_end(struct pricing *pricing, const struct cause *front)
{
    const struct pair *pair = pricing->pair;
    const struct sure_changes sure = sum_sure_changes(pricing, SPAN_FUNCTION, 0);
    const int64_t change_us = evidence_change_us(pricing->evidence, pair->entries[OLD]->compile.backend_us,
                                                 pair->entries[NEW]->compile.backend_us);

    const struct price price = {sure.sum_us, change_us - sure.sum_us, plausible_us(pricing, WORK_BACK_END)};
    /* Inlining into a function is often billed to the whole module, so a tenth is enough to lead. */
    const bool has_leader = 10 * sure.largest_us > llabs(change_us);
    const int64_t *instantiations = pricing->evidence->events[WORK_INSTANTIATING];
    const int64_t front_us = llabs(front->price.clear_us + front->price.vague_us);
    const bool follows_front =
        front->kind == CAUSE_INSTANTIATION
            ? instantiations[OLD] != instantiations[NEW] && (!has_leader || sure.largest_us < front_us)
            : !has_leader && 3 * front_us > llabs(change_us);
    const char *name =
        has_leader ? pair_name(pair, SPAN_FUNCTION, sure.leader, &pricing->arena) : MANY_FUNCTIONS;
    comparison_add(pricing->comparison,
                   follows_front
                       ? (struct cause){front->kind, front->name, front->via, front->detail, .price = price}
                       : (struct cause){CAUSE_FUNCTION, name, pricing->edited, .price = price});
}

/* The source if that was edited, else the edited header with the most time. */
static const char *likeliest_edit(struct pricing *pricing)
{
    const struct pair *pair = pricing->pair;
    uint32_t best = 0;
    for (size_t i = 0; i < pair->present[SPAN_HEADER].count; i++) {
        const uint32_t number = pair->present[SPAN_HEADER].items[i];
        if (state_of(pricing, number) == FILE_EDITED &&
            (!best || number == pair->source ||
             (best != pair->source &&
              file_at(pricing, number)->time_us[NEW] > file_at(pricing, best)->time_us[NEW])))
            best = number;
    }
    return file_name(pricing, best);
}

void price_edits(struct comparison *comparison, const struct evidence *evidence)
{
    const struct pair *pair = &comparison->pair;
    struct pricing pricing = {.comparison = comparison, .pair = pair, .evidence = evidence};
    const int64_t outside_us[SIDE_COUNT] = {
        pair->entries[OLD]->compile.frontend_us - pair->in_headers_us[OLD],
        pair->entries[NEW]->compile.frontend_us - pair->in_headers_us[NEW]};
    pricing.edited = likeliest_edit(&pricing);
    price_includes(&pricing, NEW);
    price_includes(&pricing, OLD);
    const struct cause in_headers = price_headers(&pricing);
    const struct cause outside =
        price_front(&pricing, 0, outside_us, !pair->source || state_of(&pricing, pair->source) != FILE_SAME);

    const bool is_led_by_header =
        in_headers.name && llabs(in_headers.price.clear_us) > llabs(outside.price.clear_us);
    price_back_end(&pricing, is_led_by_header ? &in_headers : &outside);
    arena_release(&pricing.arena);
}
