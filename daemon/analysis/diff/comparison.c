#include "analysis/diff/comparison.h"

#include "analysis/diff/attribution.h"
#include "buildtally/file.h"

/* With equal event counts, a unit's spans are read only if its time or code changed this much. */
#define SUSPICIOUS_RATIO 1.5
enum { SUSPICIOUS_LINES = 50 };

bool comparison_add_pair(struct comparison *comparison, const struct changes *changes)
{
    const struct state_entry *old = changes->pair->entries[OLD];
    const struct state_entry *new = changes->pair->entries[NEW];
    comparison->recompiled++;
    comparison->without_dependencies += !changes->has_dependencies;
    if (old->source && new->source && !text_same(path_base(old->source), path_base(new->source)) &&
        comparison->renamed_count++ == 0)
        comparison->renamed = (struct changed_unit){{old, new}, 1};
    const double ratio = (double)new->compile.total_us / (double)max_i64(old->compile.total_us, 1);
    const bool is_suspicious =
        changes->differing_lines >= SUSPICIOUS_LINES ||
        (changes->has_edits && (ratio > SUSPICIOUS_RATIO || ratio < 1 / SUSPICIOUS_RATIO));
    if (changes->has_other_work || changes->has_other_includes || is_suspicious)
        return true;
    comparison->control_us[OLD] += old->compile.total_us;
    comparison->control_us[NEW] += new->compile.total_us;
    return false;
}

/* A flag that came with an edit, such as a new -I, is seldom the cause, unless it changes how code is made.
 */
static bool is_due_to_toolchain(const struct changes *changes)
{
    return changes->has_other_compiler || (changes->has_other_flags && changes->has_other_work &&
                                           (!changes->has_edits || changes->has_other_events));
}

void comparison_find_causes(struct comparison *comparison, const struct changes *changes,
                            struct causes *causes, struct arena *arena)
{
    const struct pair *pair = changes->pair;
    struct noise noise = noise_measure(changes);
    /* A short compile may show no interruption in its control spans and still have had one, so the mean of
     * the units so far is a floor. */
    comparison->spikes_us += noise.spike_us;
    noise.spike_us = max_i64(noise.spike_us, comparison->spikes_us / ++comparison->spike_count);
    comparison->control_us[OLD] += noise.control_us[OLD];
    comparison->control_us[NEW] += noise.control_us[NEW];
    template_sides_add(&comparison->template_sides, pair);
    if (changes->has_other_work || changes->has_other_includes)
        VECTOR_PUSH(&comparison->changed,
                    (struct changed_unit){{pair->entries[OLD], pair->entries[NEW]}, noise.load_factor});
    causes->count = causes->templates.count = 0;
    if (is_due_to_toolchain(changes))
        VECTOR_PUSH(causes, attribute_to_toolchain(changes, &noise, arena));
    else
        attribute_to_edits(changes, &noise, causes);
}

/* Returns the index of the sum that it went to. */
static size_t add_cause(struct comparison *comparison, const struct cause *cause)
{
    const struct digest key = digest_pair(digest_optional_text(cause->name).low + cause->kind,
                                          digest_optional_text(cause->via).low + cause->line);
    const size_t index = map_intern_index(&comparison->causes_by_key, key, comparison->causes.count);
    if (index == comparison->causes.count)
        VECTOR_PUSH(&comparison->causes,
                    (struct cause){cause->kind, arena_string(comparison->arena, cause->name),
                                   arena_string(comparison->arena, cause->via),
                                   .lines_gained = cause->lines_gained, .line = cause->line,
                                   .spelling = arena_string(comparison->arena, cause->spelling)});
    struct cause *sum = &comparison->causes.items[index];
    sum->delta.certain_us += cause->delta.certain_us;
    sum->delta.uncertain_us += cause->delta.uncertain_us;
    sum->delta.plausible_us += cause->delta.plausible_us;
    sum->units += sum->last_unit != comparison->units_added_up;
    sum->last_unit = comparison->units_added_up;
    return index;
}

void comparison_add_causes(struct comparison *comparison, const struct causes *causes)
{
    size_t next = 0; /* Template deltas come in the order of their causes. */
    comparison->units_added_up++;
    for (size_t i = 0; i < causes->count; i++) {
        const struct cause *cause = &causes->items[i];
        const bool costs = cause->delta.certain_us || cause->delta.plausible_us;
        const size_t index = costs ? add_cause(comparison, cause) : 0;
        for (; next < causes->templates.count && causes->templates.items[next].cause == i; next++) {
            struct template_delta delta = causes->templates.items[next];
            delta.cause = (uint32_t)index;
            if (costs)
                VECTOR_PUSH(&comparison->causes.templates, delta);
        }
    }
    assert(next == causes->templates.count);
}

static void add_whole_unit(struct comparison *comparison, struct cause cause, struct changed_unit unit)
{
    VECTOR_PUSH(&comparison->changed, unit);
    comparison_add_causes(comparison, &(struct causes){&cause, .count = 1});
}

/* Load varies from compile to compile, so it is best measured on the work that the unit shares with an old
 * one. Where that is little, the recompiled units serve, if they share more. */
void comparison_add_new_unit(struct comparison *comparison, const struct state_entry *unit,
                             const struct changes *reference)
{
    const int64_t *control_us = comparison->control_us;
    struct noise noise = {.load_factor = 1};
    if (reference) {
        assert(reference->pair->entries[NEW] == unit);
        noise = noise_measure(reference);
        template_sides_add(&comparison->template_sides, reference->pair);
    }
    if (control_us[OLD] && noise.control_us[NEW] < min_i64(unit->compile.total_us / 10, control_us[NEW]))
        noise.load_factor = (double)control_us[NEW] / (double)control_us[OLD];
    add_whole_unit(comparison,
                   (struct cause){CAUSE_UNIT_ADDED, unit->name, unit->target,
                                  .delta.certain_us = noise_change_us(&noise, 0, unit->compile.total_us)},
                   (struct changed_unit){{NULL, unit}, noise.load_factor});
}

void comparison_add_removed_unit(struct comparison *comparison, const struct state_entry *unit)
{
    add_whole_unit(comparison,
                   (struct cause){CAUSE_UNIT_REMOVED, unit->name, unit->target,
                                  .delta.certain_us = -unit->compile.total_us},
                   (struct changed_unit){{unit, NULL}, 1});
}

/* The uncertain part counts as far as it is plausible. Noise averages out over a cause's units, so that bound
 * is put only on their sum. */
static int64_t estimate_us(const struct delta *delta)
{
    return delta->certain_us + max_i64(min_i64(delta->uncertain_us, max_i64(delta->plausible_us, 0)),
                                       min_i64(delta->plausible_us, 0));
}

void comparison_sum(struct comparison *comparison)
{
    struct causes *causes = &comparison->causes;
    template_deltas_confirm(causes, &comparison->template_sides);
    for (struct cause *cause = causes->items; cause < VECTOR_END(causes); cause++) {
        cause->delta_us = estimate_us(&cause->delta);
        comparison->delta_us += cause->delta_us;
    }
    template_deltas_keep_candidates(causes, &comparison->template_sides);
}

static int compare_causes(const void *a, const void *b)
{
    const struct cause *left = a;
    const struct cause *right = b;
    const int by_size = compare_i64(llabs(right->delta_us), llabs(left->delta_us));
    return by_size ? by_size : strcmp(left->name ? left->name : "", right->name ? right->name : "");
}

void comparison_finish(struct comparison *comparison)
{
    template_deltas_name_causes(&comparison->causes);
    comparison->causes.templates.count = 0; /* Sorting would break their indices. */
    VECTOR_SORT(&comparison->causes, compare_causes);
}

void comparison_release(struct comparison *comparison)
{
    free(comparison->causes.items);
    free(comparison->causes.templates.items);
    free(comparison->changed.items);
    free(comparison->template_sides.bits.items);
    map_release(&comparison->causes_by_key);
}
