#include "analysis/diff/comparison.h"

#include "buildtally/file.h"

#include <math.h>

/* By default clang records no shorter span, so one that is missing may have taken this long. */
enum { GRANULARITY_US = 500 };

static struct build_load *load_of_build(struct comparison *comparison, const struct compile *compile)
{
    const size_t index = map_intern_index(&comparison->loads_by_build,
                                          digest_pair((uint64_t)compile->build, 0), comparison->loads.count);
    VECTOR_EXTEND(&comparison->loads, index + 1);
    return &comparison->loads.items[index];
}

static void note_load(struct comparison *comparison, const struct compile *compile, double scaled_us)
{
    struct build_load *load = load_of_build(comparison, compile);
    load->wall_us += (double)compile->total_us;
    load->scaled_us += scaled_us;
}

bool comparison_add_pair(struct comparison *comparison, const struct changes *changes)
{
    const struct state_entry *old = changes->pair->entries[OLD];
    const struct state_entry *new = changes->pair->entries[NEW];
    comparison->recompiled++;
    comparison->without_dependencies += !changes->has_dependencies;
    comparison->with_other_work += changes->has_other_work || changes->has_other_includes;
    if (old->source && new->source && !text_same(path_base(old->source), path_base(new->source)) &&
        comparison->renamed_count++ == 0)
        comparison->renamed = (struct changed_unit){{old, new}, 1};
    if (changes->has_other_work || changes->has_other_includes || changes->has_edits ||
        changes->has_other_flags || changes->has_other_compiler)
        return true;
    note_load(comparison, &new->compile, (double)compile_cost_us(&old->compile));
    return false;
}

void comparison_split_pair(struct comparison *comparison, const struct changes *changes, struct parts *parts,
                           struct arena *arena)
{
    const struct state_entry *const *entries = changes->pair->entries;
    const struct load load = load_measure(changes);
    if (load_is_known(&load))
        note_load(comparison, &entries[NEW]->compile,
                  (double)entries[NEW]->compile.total_us * load.scales[NEW]);
    comparison->untraced += !changes->is_traced;
    comparison->with_unknown_load += !load_is_known(&load);
    VECTOR_PUSH(&comparison->changed,
                (struct changed_unit){{entries[OLD], entries[NEW]}, load.scales[OLD] / load.scales[NEW]});
    setup_note_pch(&comparison->pch, changes);
    parts->count = parts->details.count = 0;
    struct cause cause;
    if (setup_find_cause(changes, &comparison->pch, &cause, arena))
        VECTOR_PUSH(parts, part_of_whole(changes, &load, cause));
    else
        parts_of_edits(changes, &load, parts);
    if (parts->items[0].cause.is_unpriced)
        VECTOR_PUSH(&comparison->unpriced, entries[NEW]->name);
}

/* Returns the index of the sum that it went to. */
static size_t add_part(struct comparison *comparison, const struct part *part)
{
    struct parts *sums = &comparison->sums;
    const size_t index = map_intern_index(&comparison->parts_by_key, cause_key(&part->cause), sums->count);
    const bool is_first = index == sums->count;
    VECTOR_EXTEND(sums, index + 1);
    struct part *sum = &sums->items[index];
    if (is_first || (cause_is_of_target(&part->cause) && fabs(part->estimate.change) > sum->largest_us)) {
        const int64_t units = sum->cause.units;
        const bool is_unpriced = sum->cause.is_unpriced;
        sum->cause = part->cause;
        sum->cause.units = units;
        sum->cause.is_unpriced = is_unpriced;
        sum->largest_us = fabs(part->estimate.change);
        const char **const texts[] = {&sum->cause.name, &sum->cause.via, &sum->cause.file,
                                      &sum->cause.spelling};
        for (size_t i = 0; i < COUNT_OF(texts); i++)
            *texts[i] = arena_string(comparison->arena, *texts[i]);
    }
    sum->cause.units++;
    sum->cause.is_unpriced |= part->cause.is_unpriced;
    for (enum work work = 0; work < WORK_COUNT; work++)
        sum->more_events[work] += part->more_events[work];
    estimate_add(&sum->estimate, &part->estimate);
    estimate_add(&sum->evaluation, &part->evaluation);
    return index;
}

static void add_detail(struct comparison *comparison, size_t part, struct detail detail)
{
    struct parts *sums = &comparison->sums;
    const size_t index =
        map_intern_index(&comparison->details_by_key, digest_pair(part, detail.number), sums->details.count);
    detail.part = (uint32_t)part;
    if (index == sums->details.count)
        VECTOR_PUSH(&sums->details, detail);
    else
        estimate_add(&sums->details.items[index].estimate, &detail.estimate);
}

void comparison_add_parts(struct comparison *comparison, const struct parts *parts)
{
    size_t next = 0; /* Details come in the order of their parts. */
    for (size_t i = 0; i < parts->count; i++) {
        const size_t index = add_part(comparison, &parts->items[i]);
        for (; next < parts->details.count && parts->details.items[next].part == i; next++)
            add_detail(comparison, index, parts->details.items[next]);
    }
    assert(next == parts->details.count);
}

/* A unit that only one side has, of a target. */
static struct digest lone_unit_key(const struct state_entry *unit, enum side side, bool is_unity)
{
    return digest_pair(digest_optional_text(unit->target).low, 2U * side + is_unity);
}

/* Units that came or went with a precompiled header or a unity build are part of that change. */
static struct cause cause_of_lone_unit(const struct comparison *comparison, const struct state_entry *unit,
                                       enum side side, const char *source_path)
{
    const struct map *lone = &comparison->lone_units;
    struct cause cause = {side == NEW ? CAUSE_PCH_ADDED : CAUSE_PCH_REMOVED, .via = unit->target};
    if (unit_is_pch(unit) && map_get(&comparison->parts_by_key, cause_key(&cause)))
        return cause;
    for (enum side unity = OLD; unity < SIDE_COUNT; unity++)
        if (map_get(lone, lone_unit_key(unit, unity, true)) &&
            map_get(lone, lone_unit_key(unit, !unity, false)))
            return (struct cause){unity == NEW ? CAUSE_UNITY_ADDED : CAUSE_UNITY_REMOVED,
                                  .via = unit->target};
    return (struct cause){side == NEW ? CAUSE_UNIT_ADDED : CAUSE_UNIT_REMOVED, unit->name, unit->target,
                          .file = source_path};
}

static void add_lone_unit(struct comparison *comparison, const struct state_entry *unit, enum side side,
                          const char *source_path, double cost_us)
{
    struct changed_unit changed = {.load_factor =
                                       (double)max_i64(unit->compile.total_us, 1) / fmax(cost_us, 1)};
    changed.entries[side] = unit;
    VECTOR_PUSH(&comparison->changed, changed);
    comparison->with_other_work++;
    struct part part = {.cause = cause_of_lone_unit(comparison, unit, side, source_path)};
    /* Where some units replace others, load can turn the sign. */
    part.cause.is_unpriced = part.cause.kind != CAUSE_UNIT_ADDED && part.cause.kind != CAUSE_UNIT_REMOVED &&
                             compile_is_untraced(&unit->compile) && unit->compile.cpu_us <= 0;
    if (part.cause.is_unpriced)
        VECTOR_PUSH(&comparison->unpriced, unit->name);
    else
        part.estimate = estimate_certain(side == NEW ? cost_us : -cost_us);
    add_part(comparison, &part);
}

void comparison_add_removed_units(struct comparison *comparison, const struct matching *matching)
{
    const struct state_entry *const *removed = matching->removed.items;
    for (const struct added_unit *added = matching->added.items; added < VECTOR_END(&matching->added);
         added++)
        map_put(&comparison->lone_units, lone_unit_key(added->unit, NEW, unit_is_unity(added->unit)), 1);
    for (size_t i = 0; i < matching->removed.count; i++)
        map_put(&comparison->lone_units, lone_unit_key(removed[i], OLD, unit_is_unity(removed[i])), 1);
    for (size_t i = 0; i < matching->removed.count; i++)
        add_lone_unit(comparison, removed[i], OLD, NULL, (double)compile_cost_us(&removed[i]->compile));
}

/* Load varies from compile to compile, so that of the other units of its build is the last resort. */
void comparison_add_new_unit(struct comparison *comparison, const struct state_entry *unit,
                             const struct changes *reference)
{
    assert(!reference || reference->pair->entries[NEW] == unit);
    const struct load load = reference ? load_measure(reference) : (struct load){0};
    const double wall_us = (double)unit->compile.total_us;
    const struct build_load others = *load_of_build(comparison, &unit->compile);
    const bool has_others = others.wall_us > 0;
    comparison->with_unknown_load += reference && !load_is_known(&load) && !has_others;
    add_lone_unit(comparison, unit, NEW, reference ? reference->pair->source_path : NULL,
                  load_is_known(&load) ? wall_us * load.scales[NEW]
                  : has_others         ? wall_us * others.scaled_us / others.wall_us
                                       : (double)compile_cost_us(&unit->compile));
}

/* One new instantiation or function can be lost in the noise of its part, and still be plain by itself. */
static void account_for_details(struct parts *sums)
{
    for (const struct detail *detail = sums->details.items; detail < VECTOR_END(&sums->details); detail++) {
        struct part *part = &sums->items[detail->part];
        struct estimate estimate = detail->estimate;
        estimate.tolerances[SPREAD_NARROW] += (double)(GRANULARITY_US * part->cause.units);
        const int64_t more =
            part->more_events[detail->kind == SPAN_TEMPLATE ? WORK_INSTANTIATING : WORK_BACK_END];
        if (detail->kind != SPAN_HEADER && estimate.change * (double)more > 0 &&
            estimate_is_significant(&estimate, SPREAD_NARROW))
            part->estimate.bounds[1] += estimate.change;
    }
}

void comparison_test(struct comparison *comparison)
{
    struct parts *sums = &comparison->sums;
    account_for_details(sums);
    for (struct part *part = sums->items; part < VECTOR_END(sums); part++) {
        /* A constant expression is one event, however long it runs. */
        if (estimate_is_significant(&part->evaluation, SPREAD_NARROW))
            part->estimate.bounds[1] += COST_SPREAD * part->evaluation.change;
        part->cause.delta_us = estimate_real_us(&part->estimate, SPREAD_NARROW);
    }
    size_t kept = 0;
    for (size_t i = 0; i < sums->details.count; i++)
        if (sums->items[sums->details.items[i].part].cause.delta_us)
            sums->details.items[kept++] = sums->details.items[i];
    sums->details.count = kept;
}

void comparison_finish(struct comparison *comparison)
{
    arena_adopt(comparison->arena, (void *)comparison->unpriced.items);
    comparison->causes = causes_of_parts(&comparison->sums, comparison->arena);
    for (size_t i = 0; i < comparison->causes.count; i++)
        comparison->delta_us += comparison->causes.items[i].delta_us;
}

void comparison_release(struct comparison *comparison)
{
    free(comparison->causes.items);
    free(comparison->changed.items);
    free(comparison->pch.states.items);
    parts_release(&comparison->sums);
    map_release(&comparison->parts_by_key);
    map_release(&comparison->details_by_key);
    map_release(&comparison->lone_units);
    map_release(&comparison->loads_by_build);
    free(comparison->loads.items);
}
