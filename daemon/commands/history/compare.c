#include "commands/history/compare.h"

#include "buildtally/file.h"
#include "commands/history/partners.h"

/* With the same counts of events, only so large a change in a unit's time or code is worth reading its spans
 * for. */
#define SUSPICIOUS_RATIO 1.5
enum { SUSPICIOUS_LINES = 50 };

uint32_t comparison_add(struct comparison *comparison, struct cause cause)
{
    if (!cause.price.clear_us && !cause.price.plausible_us)
        return 0;
    const struct digest key =
        digest_pair(digest_text(cause.name).low + cause.kind, digest_optional_text(cause.via).low);
    const uint32_t position =
        map_intern(&comparison->causes_by_key, key, (uint32_t)comparison->causes.count + 1);
    if (position > comparison->causes.count) {
        struct arena *arena = comparison->query->arena;
        VECTOR_PUSH(&comparison->causes, (struct cause){.kind = cause.kind,
                                                        .name = arena_string(arena, cause.name),
                                                        .via = arena_string(arena, cause.via),
                                                        .detail = arena_string(arena, cause.detail)});
    }
    struct cause *sum = &comparison->causes.items[position - 1];
    sum->price.clear_us += cause.price.clear_us;
    sum->price.vague_us += cause.price.vague_us;
    sum->price.plausible_us += cause.price.plausible_us;
    sum->units += !sum->units || sum->last_pair != comparison->pair.number;
    sum->last_pair = comparison->pair.number;
    return position;
}

/* `clocks_us` gathers the time of work that was the same on both sides. */
static void compare_unit(struct comparison *comparison, const struct state_entry *old,
                         const struct state_entry *new, int64_t clocks_us[SIDE_COUNT])
{
    if (old->compile.fingerprint == new->compile.fingerprint)
        return;
    comparison->recompiled++;
    if (old->source && new->source && !text_same(path_base(old->source), path_base(new->source)) &&
        comparison->renamed_count++ == 0)
        comparison->renamed = (struct changed_unit){{old, new}, 1};
    pair_begin(&comparison->pair, old, new);
    struct evidence evidence = evidence_gather(&comparison->pair, &comparison->kinds);
    const double ratio = (double)new->compile.total_us / (double)max_i64(old->compile.total_us, 1);
    const bool is_suspicious =
        evidence.differing_lines >= SUSPICIOUS_LINES ||
        (evidence.has_edits && (ratio > SUSPICIOUS_RATIO || ratio < 1 / SUSPICIOUS_RATIO));
    comparison->without_dependencies += !evidence.has_dependencies;
    if (!evidence.has_other_work && !evidence.has_other_includes && !is_suspicious) {
        clocks_us[OLD] += old->compile.total_us;
        clocks_us[NEW] += new->compile.total_us;
        return;
    }
    pair_add_spans(&comparison->pair);
    evidence_measure(&evidence, &comparison->pair);
    /* A short compile may have been spared in its unchanged spans and hit in another. */
    comparison->spikes_us += evidence.spike_us;
    evidence.spike_us = max_i64(evidence.spike_us, comparison->spikes_us / ++comparison->spike_count);
    clocks_us[OLD] += evidence.control_us[OLD];
    clocks_us[NEW] += evidence.control_us[NEW];
    /* A flag that came with an edit, such as a new -I, is seldom the cause, unless it changes how code is
     * made. */
    if (evidence.has_other_compiler || (evidence.has_other_flags && evidence.has_other_work &&
                                        (!evidence.has_edits || evidence.has_other_events)))
        price_toolchain(comparison, &evidence);
    else
        price_edits(comparison, &evidence);
    if (evidence.has_other_work || evidence.has_other_includes)
        VECTOR_PUSH(&comparison->changed, (struct changed_unit){{old, new}, evidence.scale});
}

static void add_lone_unit(struct comparison *comparison, const struct state_entry *entry, enum side side,
                          double scale)
{
    const int64_t total_us =
        side == NEW ? (int64_t)((double)entry->compile.total_us / scale) : -entry->compile.total_us;
    struct changed_unit changed = {.scale = scale};
    changed.entries[side] = entry;
    VECTOR_PUSH(&comparison->changed, changed);
    comparison_add(comparison, (struct cause){side == NEW ? CAUSE_UNIT_ADDED : CAUSE_UNIT_REMOVED,
                                              entry->name, entry->target, .price.clear_us = total_us});
}

/* A unit that neither state built is not missed, unless it is new and part of the default build. */
static void find_missing(struct comparison *comparison, const struct selection *old,
                         const struct selection *new, const struct map *old_gaps)
{
    for (const struct state_entry *entry = new->left_out.items; entry < VECTOR_END(&new->left_out); entry++) {
        const uint32_t before = map_get(old_gaps, digest_text(entry->trace));
        const bool has_failed =
            entry->status == UNIT_FAILED && before && old->left_out.items[before - 1].status != UNIT_FAILED;
        if (unit_status_is_missed(entry->status) && (entry->source || entry->status != UNIT_DAMAGED) &&
            (!before || has_failed))
            VECTOR_PUSH(&comparison->missing, *entry);
    }
}

/* For each target, an old unit that a new one can be held against; best is one that it may have replaced. */
static struct map index_neighbours(const struct selection *old, const bool *is_matched)
{
    struct map neighbours = {0};
    for (uint32_t i = 0; i < old->units.count; i++)
        if (!is_matched[i] || !map_get(&neighbours, digest_optional_text(old->units.items[i].target)))
            map_put(&neighbours, digest_optional_text(old->units.items[i].target), i + 1);
    return neighbours;
}

/* Load changes from compile to compile, so the best clock for a new unit is the work that it shares with an
 * old one. Where that is little, the other recompiled units serve, if they have more. */
static double scale_of_new_unit(struct comparison *comparison, const struct state_entry *neighbour,
                                const struct state_entry *unit, const int64_t clocks_us[SIDE_COUNT])
{
    struct evidence evidence = {.scale = 1};
    if (neighbour) {
        pair_begin(&comparison->pair, neighbour, unit);
        evidence = evidence_gather(&comparison->pair, &comparison->kinds);
        pair_add_spans(&comparison->pair);
        evidence_measure(&evidence, &comparison->pair);
    }
    const bool is_own_better =
        evidence.control_us[NEW] >= min_i64(unit->compile.total_us / 10, clocks_us[NEW]);
    return is_own_better || !clocks_us[OLD] ? evidence.scale
                                            : (double)clocks_us[NEW] / (double)clocks_us[OLD];
}

static void compare_units(struct comparison *comparison, const struct selection *old,
                          const struct selection *new)
{
    struct arena arena = {0};
    bool *is_matched = arena_alloc(&arena, old->units.count, sizeof *is_matched);
    const uint32_t *partners = partners_find(old, new, is_matched, &arena);
    struct map gaps[SIDE_COUNT] = {partners_index_gaps(old), partners_index_gaps(new)};
    struct map neighbours = {0};
    int64_t clocks_us[SIDE_COUNT] = {0};
    for (size_t i = 0; i < new->units.count; i++)
        if (partners[i])
            compare_unit(comparison, &old->units.items[partners[i] - 1], &new->units.items[i], clocks_us);
    /* A unit that the other state has but did not build is neither added nor removed. */
    for (size_t i = 0; i < new->units.count; i++) {
        const struct state_entry *unit = &new->units.items[i];
        if (partners[i])
            continue;
        if (partners_find_gap(&gaps[OLD], unit)) {
            VECTOR_PUSH(&comparison->newly_built, *unit);
            continue;
        }
        if (!neighbours.count)
            neighbours = index_neighbours(old, is_matched);
        const uint32_t position = map_get(&neighbours, digest_optional_text(unit->target));
        const struct state_entry *neighbour =
            old->units.count ? &old->units.items[position ? position - 1 : 0] : NULL;
        add_lone_unit(comparison, unit, NEW, scale_of_new_unit(comparison, neighbour, unit, clocks_us));
    }
    for (size_t i = 0; i < old->units.count; i++) {
        if (is_matched[i])
            continue;
        const uint32_t position = partners_find_gap(&gaps[NEW], &old->units.items[i]);
        const struct state_entry *gap = position ? &new->left_out.items[position - 1] : NULL;
        if (!gap)
            add_lone_unit(comparison, &old->units.items[i], OLD, 1);
        else if (gap->status == UNIT_OPTIONAL && !map_get(&gaps[OLD], digest_text(gap->trace)))
            VECTOR_PUSH(&comparison->missing, *gap);
    }
    find_missing(comparison, old, new, &gaps[OLD]);
    map_release(&neighbours);
    map_release(&gaps[OLD]);
    map_release(&gaps[NEW]);
    arena_release(&arena);
}

static int compare_causes(const void *a, const void *b)
{
    const struct cause *left = a;
    const struct cause *right = b;
    const int by_size = compare_i64(llabs(right->delta_us), llabs(left->delta_us));
    return by_size ? by_size : strcmp(left->name, right->name);
}

/* Noise averages out over the units of a cause, so the bound is applied only to their sum. */
static int64_t settle(const struct price *price)
{
    return price->clear_us + max_i64(min_i64(price->vague_us, max_i64(price->plausible_us, 0)),
                                     min_i64(price->plausible_us, 0));
}

void compare(struct comparison *comparison, const struct selection *old, const struct selection *new)
{
    comparison->causes.count = comparison->changed.count = comparison->missing.count =
        comparison->newly_built.count = 0;
    comparison->delta_us = comparison->recompiled = comparison->without_dependencies = 0;
    comparison->votes.count = comparison->pair.sides_by_template.count = 0;
    comparison->spikes_us = comparison->spike_count = comparison->renamed_count = 0;
    map_clear(&comparison->causes_by_key);
    pair_use_databases(&comparison->pair, old->database, new->database);
    compare_units(comparison, old, new);
    comparison_credit_instantiations(comparison);
    for (struct cause *cause = comparison->causes.items; cause < VECTOR_END(&comparison->causes); cause++) {
        cause->delta_us = settle(&cause->price);
        comparison->delta_us += cause->delta_us;
    }
    comparison_name_instantiations(comparison);
    VECTOR_SORT(&comparison->causes, compare_causes);
}

void comparison_release(struct comparison *comparison)
{
    free(comparison->causes.items);
    free(comparison->votes.items);
    free(comparison->changed.items);
    free(comparison->missing.items);
    free(comparison->newly_built.items);
    free(comparison->kinds.works.items);
    map_release(&comparison->causes_by_key);
    pair_release(&comparison->pair);
}
