/* Which builds become one: those of the same commit or label, and the same build met twice. */
#include "commands/merge/merge.h"

#include "store/compiles.h"

#define MACHINE_SEPARATOR ", "

enum key_kind { KEY_IDENTITY, KEY_COMMIT, KEY_LABEL };

struct input_build *groups_find_member(const struct merge *merge, const struct input *input, int64_t build)
{
    const size_t index = map_get_index(&input->members_by_build, digest_pair((uint64_t)build, 0));
    return index == MAP_NO_INDEX ? NULL : &merge->members.items[index];
}

/* A merged build has the identities of the builds that it was made from. */
static struct identities identify(struct arena *arena, struct store *store, const struct build *build)
{
    struct identities identities = store_build_identities(store, build->id, arena);
    if (!identities.count) {
        const uint64_t times = digest_pair((uint64_t)build->began_us, (uint64_t)build->ended_us).low;
        VECTOR_PUSH(&identities, (int64_t)digest_of(build->machine, strlen(build->machine), times).low);
        arena_adopt(arena, identities.items);
    }
    return identities;
}

static void list_members(struct merge *merge, struct input *input)
{
    const struct builds builds = store_builds(input->store, BUILD_NOW, -1, merge->arena);
    int64_t order_us = 0;
    for (size_t i = builds.count; i-- > 0;) {
        const struct build *build = &builds.items[i];
        if (!build_is_listed(build))
            continue;
        order_us = max_i64(build->ended_us, order_us + 1);
        const uint32_t position = (uint32_t)merge->members.count;
        VECTOR_PUSH(&merge->members, (struct input_build){input, *build, order_us, position, NULL,
                                                          identify(merge->arena, input->store, build)});
        map_put_index(&input->members_by_build, digest_pair((uint64_t)build->id, 0), position);
        input->members_left++;
    }
}

static struct input_build *root_of(const struct merge *merge, struct input_build *member)
{
    struct input_build *members = merge->members.items;
    while (&members[member->parent] != member) {
        member->parent = members[member->parent].parent;
        member = &members[member->parent];
    }
    return member;
}

/* Builds with the same key join one group, whose root is the newest of them. */
static void join(struct merge *merge, struct map *by_key, struct input_build *member, enum key_kind key_kind,
                 struct slice key)
{
    const size_t first = map_intern_index(by_key, digest_of(key.bytes, key.length, key_kind), member->parent);
    struct input_build *one = root_of(merge, member);
    struct input_build *other = root_of(merge, &merge->members.items[first]);
    if (one->order_us > other->order_us)
        other->parent = one->parent;
    else
        one->parent = other->parent;
}

/* Before groups are made, joins the builds that share a label. Afterwards, stores the labels. */
static void visit_labels(struct merge *merge, struct map *by_key)
{
    for (struct input *input = merge->inputs.items; input < VECTOR_END(&merge->inputs); input++) {
        const struct labels labels = store_labels(input->store, merge->arena);
        for (const struct label *label = labels.items; label < VECTOR_END(&labels); label++) {
            struct input_build *member = groups_find_member(merge, input, label->build);
            if (member && member->group)
                store_put_label(merge->store, label->name, member->group->build.id);
            else if (member)
                join(merge, by_key, member, KEY_LABEL, slice_of(label->name));
        }
    }
}

static void join_members(struct merge *merge)
{
    struct map by_key = {0};
    for (struct input_build *member = merge->members.items; member < VECTOR_END(&merge->members); member++) {
        for (size_t i = 0; i < member->identities.count; i++)
            join(merge, &by_key, member, KEY_IDENTITY,
                 (struct slice){(const char *)&member->identities.items[i], sizeof(int64_t)});
        /* A build with edits does not have its commit's content. */
        if (member->build.commit && !member->build.is_dirty)
            join(merge, &by_key, member, KEY_COMMIT, slice_of(member->build.commit));
    }
    visit_labels(merge, &by_key);
    map_release(&by_key);
}

static int compare_groups(const void *a, const void *b)
{
    const struct build *left = &((const struct group *)a)->build;
    const struct build *right = &((const struct group *)b)->build;
    const int by_time = compare_i64(left->ended_us, right->ended_us);
    return by_time ? by_time : strcmp(left->machine, right->machine);
}

static void make_groups(struct merge *merge)
{
    struct input_build *const end = VECTOR_END(&merge->members);
    for (struct input_build *member = merge->members.items; member < end; member++)
        if (root_of(merge, member) == member)
            VECTOR_PUSH(&merge->groups, (struct group){.build = {.id = member->parent,
                                                                 .stage = BUILD_IDENTIFIED,
                                                                 .began_us = INT64_MAX,
                                                                 .ended_us = member->order_us,
                                                                 .machine = member->build.machine}});
    VECTOR_SORT(&merge->groups, compare_groups);
    /* Until here, a group's id was its root's index. */
    for (size_t i = 0; i < merge->groups.count; i++) {
        struct group *group = &merge->groups.items[i];
        merge->members.items[group->build.id].group = group;
        group->build.id = (int64_t)i + 1;
    }
    for (struct input_build *member = merge->members.items; member < end; member++) {
        member->group = root_of(merge, member)->group;
        assert(member->group);
        VECTOR_PUSH(&member->group->members, member);
    }
}

static const char *list_machines(const struct group *group, struct arena *arena)
{
    struct strings machines = {0};
    struct buffer list = {0};
    for (size_t i = 0; i < group->members.count; i++) {
        char *rest = arena_string(arena, group->members.items[i]->build.machine);
        for (const char *machine = NULL; (machine = strsep(&rest, MACHINE_SEPARATOR));)
            VECTOR_PUSH(&machines, machine);
    }
    strings_sort(&machines);
    for (size_t i = 0; i < machines.count; i++)
        if (i == 0 || strcmp(machines.items[i], machines.items[i - 1]) != 0)
            buffer_format(&list, "%s%s", list.count ? MACHINE_SEPARATOR : "", machines.items[i]);
    free(machines.items);
    return arena_adopt(arena, buffer_text(&list));
}

/* Whether another export has the same build as a clean commit: its edits were committed in between. */
static bool is_corrected(const struct group *group, const struct input_build *member)
{
    for (size_t i = 0; i < group->members.count && member->build.is_dirty; i++) {
        const struct input_build *other = group->members.items[i];
        if (other->build.commit && !other->build.is_dirty)
            for (size_t j = 0; j < other->identities.count && member->identities.count == 1; j++)
                if (other->identities.items[j] == member->identities.items[0])
                    return true;
    }
    return false;
}

/* A label can join builds of different commits, and such a state is that of none of them. */
static void choose_commit(struct group *group)
{
    struct build *build = &group->build;
    int64_t newest_us = 0;
    for (size_t i = 0; i < group->members.count; i++) {
        const struct input_build *member = group->members.items[i];
        if (!member->build.commit || is_corrected(group, member))
            continue;
        group->mixes_commits |= build->commit && strcmp(build->commit, member->build.commit) != 0;
        build->is_dirty |= member->build.is_dirty || group->mixes_commits;
        if (member->order_us > newest_us) {
            newest_us = member->order_us;
            build->commit = member->build.commit;
            build->subject = member->build.subject;
            build->branch = member->build.branch;
        }
    }
}

static void describe_group(struct merge *merge, struct group *group)
{
    struct build *build = &group->build;
    for (size_t i = 0; i < group->members.count; i++) {
        const struct input_build *member = group->members.items[i];
        build->began_us = min_i64(build->began_us, member->build.began_us);
        build->origin = member->build.origin == ORIGIN_WATCHED ? ORIGIN_WATCHED : build->origin;
        for (size_t j = 0; j < member->identities.count; j++)
            store_put_build_identity(merge->store, member->identities.items[j], build->id);
    }
    build->machine = list_machines(group, merge->arena);
    choose_commit(group);
}

void groups_form(struct merge *merge)
{
    for (size_t i = 0; i < merge->inputs.count; i++)
        list_members(merge, &merge->inputs.items[i]);
    join_members(merge);
    make_groups(merge);
    visit_labels(merge, NULL);
    for (size_t i = 0; i < merge->groups.count; i++)
        describe_group(merge, &merge->groups.items[i]);
}
