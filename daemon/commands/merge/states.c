/* Combines the states of a group's builds into one. */
#include "commands/merge/merge.h"
#include "store/versions.h"

static struct unit_state *state_of(struct unit_states *states, size_t unit)
{
    VECTOR_EXTEND(states, unit + 1);
    return &states->items[unit];
}

/* Reads only what differs from the state that the input was at. */
static void move_to_build(struct merge *merge, struct input *input, int64_t build)
{
    struct arena arena = {0};
    if (build < input->state_build)
        input->state.count = (size_t)(input->state_build = 0);
    const struct state_entries removed =
        store_changed_entries(input->store, input->state_build, build, true, &arena);
    const struct state_entries added =
        store_changed_entries(input->store, input->state_build, build, false, &arena);
    for (const struct state_entry *entry = removed.items; entry < VECTOR_END(&removed); entry++)
        *state_of(&input->state, copy_unit(merge, input, entry)) = (struct unit_state){0};
    for (const struct state_entry *entry = added.items; entry < VECTOR_END(&added); entry++) {
        const bool counts = unit_status_counts(entry->status) && entry->compile.id;
        *state_of(&input->state, copy_unit(merge, input, entry)) =
            (struct unit_state){entry->status != UNIT_NONE, entry->status,
                                counts ? copy_compile(merge, input, entry) : (struct compile){0}};
    }
    input->state_build = build;
    arena_release(&arena);
}

static void copy_compiles(struct merge *merge, const struct input_build *member)
{
    struct arena arena = {0};
    const struct state_entries ran =
        store_entries(member->input->store, ENTRIES_OF_BUILD, member->build.id, &arena);
    for (size_t i = 0; i < ran.count; i++)
        copy_compile(merge, member->input, &ran.items[i]);
    arena_release(&arena);
}

static bool is_unbuilt(const struct unit_state *entry)
{
    return entry->is_present && (entry->status == UNIT_UNBUILT || entry->status == UNIT_VANISHED ||
                                 entry->status == UNIT_OPTIONAL);
}

/* Within one input the later build wins, except that an unbuilt unit keeps its earlier compile. */
static void overlay(struct unit_states *earlier, const struct unit_states *later)
{
    earlier->count = earlier->count < later->count ? earlier->count : later->count;
    for (size_t unit = 0; unit < later->count; unit++)
        if (!state_of(earlier, unit)->compile.id || !is_unbuilt(&later->items[unit]))
            earlier->items[unit] = later->items[unit];
}

/* A shard has not built the others' units, so between directories any compile beats none, and the newest
 * wins. This is a total order, so neither the order of the inputs nor a repeat matters. */
static bool is_better(const struct unit_state *entry, const struct unit_state *other)
{
    const int64_t ranks[][2] = {{entry->is_present, other->is_present},
                                {!!entry->compile.id, !!other->compile.id},
                                {entry->compile.began_us, other->compile.began_us},
                                {entry->compile.fingerprint, other->compile.fingerprint},
                                {unit_status_is_gap(entry->status), unit_status_is_gap(other->status)},
                                {!is_unbuilt(entry), !is_unbuilt(other)},
                                {other->status, entry->status}};
    return compare_pairs(ranks, COUNT_OF(ranks)) > 0;
}

/* What is gathered from the builds of one group. */
struct combined {
    struct unit_states state, of_input;
    struct ids content, setup;
    struct map reports; /* By hash. */
};

static void take_reports(struct merge *merge, struct combined *combined, const struct input_build *member)
{
    struct arena arena = {0};
    const struct reports reports = store_reports(member->input->store, member->build.id, &arena);
    const struct reports kept = store_reports(merge->store, BUILD_NOW, &arena);
    for (struct report *report = reports.items; report < VECTOR_END(&reports); report++) {
        bool is_kept = false;
        for (size_t i = 0; i < kept.count; i++)
            is_kept |= kept.items[i].hash == report->hash;
        map_put(&combined->reports, digest_pair((uint64_t)report->hash, 0), 1);
        if (!is_kept) {
            const struct timers timers = store_report_timers(member->input->store, report->id, &arena);
            store_add_report(merge->store, report, &timers, member->group->build.id);
        }
    }
    arena_release(&arena);
}

static void end_other_reports(struct merge *merge, const struct combined *combined, int64_t build)
{
    struct arena arena = {0};
    const struct reports kept = store_reports(merge->store, BUILD_NOW, &arena);
    for (size_t i = 0; i < kept.count; i++)
        if (!map_get(&combined->reports, digest_pair((uint64_t)kept.items[i].hash, 0)))
            store_end_report(merge->store, kept.items[i].id, build);
    arena_release(&arena);
}

/* `member` is its input's last in the group. */
static void take_input(struct merge *merge, struct combined *combined, const struct input_build *member)
{
    struct build *build = &member->group->build;
    for (size_t unit = 0; unit < combined->of_input.count; unit++) {
        const struct unit_state *offered = &combined->of_input.items[unit];
        struct unit_state *kept = state_of(&combined->state, unit);
        member->group->mixes_flags |=
            offered->compile.flags && kept->compile.flags && offered->compile.flags != kept->compile.flags;
        if (is_better(offered, kept))
            *kept = *offered;
    }
    combined->of_input.count = 0;
    build->outdated = max_i64(build->outdated, member->build.outdated);
    take_reports(merge, combined, member);
    store_shed_cache(member->input->store); /* Hundreds of inputs may be open. */
}

static void take_member(struct merge *merge, struct combined *combined, const struct input_build *member)
{
    copy_compiles(merge, member);
    move_to_build(merge, member->input, member->build.id);
    overlay(&combined->of_input, &member->input->state);
    copy_versions(merge, member->input, member->build.content, &combined->content);
    copy_versions(merge, member->input, member->build.setup, &combined->setup);
    assert(member->input->members_left > 0);
    if (--member->input->members_left == 0)
        input_release_numbers(member->input);
}

static void store_state(struct merge *merge, struct unit_states *state, struct build *build)
{
    for (size_t unit = 1; unit < merge->units.count; unit++) {
        const struct unit_state *entry = state_of(state, unit);
        struct unit_state *before = state_of(&merge->state, unit);
        if (entry->is_present != before->is_present || entry->status != before->status ||
            entry->compile.id != before->compile.id)
            store_set_unit_status(merge->store, (int64_t)unit, build->id,
                                  entry->is_present ? entry->status : UNIT_NONE, entry->compile.id);
        *before = *entry;
        build->gaps += unit_status_is_missed(entry->status) && merge->units.items[unit].compile.id;
        build_count_in_state(build, &entry->compile);
    }
}

void states_join(struct merge *merge, struct group *group)
{
    struct combined combined = {0};
    struct input_build *const *members = group->members.items;
    for (size_t i = 0; i < group->members.count; i++) {
        take_member(merge, &combined, members[i]);
        if (i + 1 == group->members.count || members[i + 1]->input != members[i]->input)
            take_input(merge, &combined, members[i]);
    }
    store_state(merge, &combined.state, &group->build);
    end_other_reports(merge, &combined, group->build.id);
    ids_sort_distinct(&combined.content, 0);
    ids_sort_distinct(&combined.setup, 0);
    group->build.content = store_intern_set(merge->store, &combined.content);
    group->build.setup = store_intern_set(merge->store, &combined.setup);
    free(combined.state.items);
    free(combined.of_input.items);
    free(combined.content.items);
    free(combined.setup.items);
    map_release(&combined.reports);
}
