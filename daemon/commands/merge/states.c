/* The one state that the parts of a group make. */
#include "commands/merge/merge.h"
#include "store/versions.h"

static struct slot *slot_of(struct slots *slots, size_t unit)
{
    VECTOR_EXTEND(slots, unit + 1);
    return &slots->items[unit];
}

/* Reads only what differs from the state that the input was at. */
static void move_to_build(struct merge *merge, struct input *input, int64_t build)
{
    struct arena arena = {0};
    if (build < input->state_build)
        input->state.count = (size_t)(input->state_build = 0);
    const struct state_entries gone =
        store_changed_entries(input->store, input->state_build, build, true, &arena);
    const struct state_entries come =
        store_changed_entries(input->store, input->state_build, build, false, &arena);
    for (const struct state_entry *entry = gone.items; entry < VECTOR_END(&gone); entry++)
        *slot_of(&input->state, copy_unit(merge, input, entry)) = (struct slot){0};
    for (const struct state_entry *entry = come.items; entry < VECTOR_END(&come); entry++) {
        const bool counts = unit_status_counts(entry->status) && entry->compile.id;
        *slot_of(&input->state, copy_unit(merge, input, entry)) =
            (struct slot){entry->status != UNIT_NONE, entry->status,
                          counts ? copy_compile(merge, input, entry) : (struct compile){0}};
    }
    input->state_build = build;
    arena_release(&arena);
}

static void copy_ledger(struct merge *merge, const struct part *part)
{
    struct arena arena = {0};
    const struct state_entries ran =
        store_entries(part->input->store, ENTRIES_OF_BUILD, part->build.id, &arena);
    for (size_t i = 0; i < ran.count; i++)
        copy_compile(merge, part->input, &ran.items[i]);
    arena_release(&arena);
}

static bool is_unbuilt(const struct slot *slot)
{
    return slot->is_taken &&
           (slot->status == UNIT_UNBUILT || slot->status == UNIT_VANISHED || slot->status == UNIT_OPTIONAL);
}

/* In one directory the later build is right, except that it does not unbuild what the earlier one built. */
static void overlay(struct slots *earlier, const struct slots *later)
{
    earlier->count = earlier->count < later->count ? earlier->count : later->count;
    for (size_t unit = 0; unit < later->count; unit++)
        if (!slot_of(earlier, unit)->compile.id || !is_unbuilt(&later->items[unit]))
            earlier->items[unit] = later->items[unit];
}

/* A shard has not built the others' units, so between directories any compile beats none, and the newest
 * wins. This is a total order, so neither the order of the inputs nor a repeat matters. */
static bool is_better(const struct slot *slot, const struct slot *other)
{
    const int64_t ranks[][2] = {{slot->is_taken, other->is_taken},
                                {!!slot->compile.id, !!other->compile.id},
                                {slot->compile.began_us, other->compile.began_us},
                                {slot->compile.fingerprint, other->compile.fingerprint},
                                {unit_status_is_gap(slot->status), unit_status_is_gap(other->status)},
                                {!is_unbuilt(slot), !is_unbuilt(other)},
                                {other->status, slot->status}};
    return compare_pairs(ranks, COUNT_OF(ranks)) > 0;
}

/* What a group gathers from its parts. */
struct joint {
    struct slots state, of_input;
    struct ids content, setup;
    struct map reports; /* By hash. */
};

static void take_reports(struct merge *merge, struct joint *joint, const struct part *part)
{
    struct arena arena = {0};
    const struct reports reports = store_reports(part->input->store, part->build.id, &arena);
    const struct reports kept = store_reports(merge->store, BUILD_NOW, &arena);
    for (struct report *report = reports.items; report < VECTOR_END(&reports); report++) {
        bool is_kept = false;
        for (size_t i = 0; i < kept.count; i++)
            is_kept |= kept.items[i].hash == report->hash;
        map_put(&joint->reports, digest_pair((uint64_t)report->hash, 0), 1);
        if (!is_kept) {
            const struct timers timers = store_report_timers(part->input->store, report->id, &arena);
            store_add_report(merge->store, report, &timers, part->group->build.id);
        }
    }
    arena_release(&arena);
}

static void end_other_reports(struct merge *merge, const struct joint *joint, int64_t build)
{
    struct arena arena = {0};
    const struct reports kept = store_reports(merge->store, BUILD_NOW, &arena);
    for (size_t i = 0; i < kept.count; i++)
        if (!map_get(&joint->reports, digest_pair((uint64_t)kept.items[i].hash, 0)))
            store_end_report(merge->store, kept.items[i].id, build);
    arena_release(&arena);
}

/* `part` is its input's last in the group. */
static void take_input(struct merge *merge, struct joint *joint, const struct part *part)
{
    struct build *build = &part->group->build;
    for (size_t unit = 0; unit < joint->of_input.count; unit++)
        if (is_better(&joint->of_input.items[unit], slot_of(&joint->state, unit)))
            joint->state.items[unit] = joint->of_input.items[unit];
    joint->of_input.count = 0;
    build->outdated = max_i64(build->outdated, part->build.outdated);
    take_reports(merge, joint, part);
    store_shed_cache(part->input->store); /* Hundreds of inputs may be open. */
}

static void take_part(struct merge *merge, struct joint *joint, const struct part *part)
{
    copy_ledger(merge, part);
    move_to_build(merge, part->input, part->build.id);
    overlay(&joint->of_input, &part->input->state);
    copy_versions(merge, part->input, part->build.content, &joint->content);
    copy_versions(merge, part->input, part->build.setup, &joint->setup);
    if (--part->input->parts_left == 0)
        input_release_numbers(part->input);
}

static void store_state(struct merge *merge, struct slots *state, struct build *build)
{
    for (size_t unit = 1; unit < merge->units.count; unit++) {
        const struct slot *slot = slot_of(state, unit);
        struct slot *before = slot_of(&merge->state, unit);
        if (slot->is_taken != before->is_taken || slot->status != before->status ||
            slot->compile.id != before->compile.id)
            store_set_unit_status(merge->store, (int64_t)unit, build->id,
                                  slot->is_taken ? slot->status : UNIT_NONE, slot->compile.id);
        *before = *slot;
        build->gaps += unit_status_is_missed(slot->status) && merge->units.items[unit].compile.id;
        build_count_in_state(build, &slot->compile);
    }
}

void states_join(struct merge *merge, struct group *group)
{
    struct joint joint = {0};
    struct part *const *parts = group->parts.items;
    for (size_t i = 0; i < group->parts.count; i++) {
        take_part(merge, &joint, parts[i]);
        if (i + 1 == group->parts.count || parts[i + 1]->input != parts[i]->input)
            take_input(merge, &joint, parts[i]);
    }
    store_state(merge, &joint.state, &group->build);
    end_other_reports(merge, &joint, group->build.id);
    ids_sort_distinct(&joint.content, 0);
    ids_sort_distinct(&joint.setup, 0);
    group->build.content = store_intern_set(merge->store, &joint.content);
    group->build.setup = store_intern_set(merge->store, &joint.setup);
    free(joint.state.items);
    free(joint.of_input.items);
    free(joint.content.items);
    free(joint.setup.items);
    map_release(&joint.reports);
}
