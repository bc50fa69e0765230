/* Which builds become one: those of the same commit or label, and the same build met twice. */
#include "commands/merge/merge.h"

#include "store/compiles.h"

#define MACHINE_SEPARATOR ", "

enum bond { BOND_IDENTITY, BOND_COMMIT, BOND_LABEL };

struct part *groups_find_part(const struct merge *merge, const struct input *input, int64_t build)
{
    const uint32_t position = map_get(&input->parts_by_build, digest_pair((uint64_t)build, 0));
    return position ? &merge->parts.items[position - 1] : NULL;
}

/* A build that came of a merge is known by those that it was made of. */
static struct identities identify(struct query *query, struct store *store, const struct build *build)
{
    struct identities identities = store_build_identities(store, build->id, query->arena);
    if (!identities.count) {
        const uint64_t times = digest_pair((uint64_t)build->began_us, (uint64_t)build->ended_us).low;
        VECTOR_PUSH(&identities, (int64_t)digest_of(build->machine, strlen(build->machine), times).low);
        arena_adopt(query->arena, identities.items);
    }
    return identities;
}

static void list_parts(struct merge *merge, struct input *input)
{
    const struct builds builds = store_builds(input->store, BUILD_NOW, -1, merge->query->arena);
    int64_t order_us = 0;
    for (size_t i = builds.count; i-- > 0;) {
        const struct build *build = &builds.items[i];
        if (!build_is_listed(build))
            continue;
        order_us = max_i64(build->ended_us, order_us + 1);
        const uint32_t position = (uint32_t)merge->parts.count;
        VECTOR_PUSH(&merge->parts, (struct part){input, *build, order_us, position, NULL,
                                                 identify(merge->query, input->store, build)});
        map_put(&input->parts_by_build, digest_pair((uint64_t)build->id, 0), position + 1);
        input->parts_left++;
    }
}

static struct part *leader_of(const struct merge *merge, struct part *part)
{
    struct part *parts = merge->parts.items;
    while (&parts[part->leader] != part) {
        part->leader = parts[part->leader].leader;
        part = &parts[part->leader];
    }
    return part;
}

/* Parts with the same key join one group, which the newest of them leads. */
static void join(struct merge *merge, struct map *bonds, struct part *part, enum bond bond, struct slice key)
{
    const uint32_t first = map_intern(bonds, digest_of(key.bytes, key.length, bond), part->leader + 1);
    struct part *one = leader_of(merge, part);
    struct part *other = leader_of(merge, &merge->parts.items[first - 1]);
    if (one->order_us > other->order_us)
        other->leader = one->leader;
    else
        one->leader = other->leader;
}

/* Joins the parts that have a label, or once they are in groups, stores it. */
static void visit_labels(struct merge *merge, struct map *bonds)
{
    for (struct input *input = merge->inputs.items; input < VECTOR_END(&merge->inputs); input++) {
        const struct labels labels = store_labels(input->store, merge->query->arena);
        for (const struct label *label = labels.items; label < VECTOR_END(&labels); label++) {
            struct part *part = groups_find_part(merge, input, label->build);
            if (part && part->group)
                store_put_label(merge->store, label->name, part->group->build.id);
            else if (part)
                join(merge, bonds, part, BOND_LABEL, slice_of(label->name));
        }
    }
}

static void join_parts(struct merge *merge)
{
    struct map bonds = {0};
    for (struct part *part = merge->parts.items; part < VECTOR_END(&merge->parts); part++) {
        for (size_t i = 0; i < part->identities.count; i++)
            join(merge, &bonds, part, BOND_IDENTITY,
                 (struct slice){(const char *)&part->identities.items[i], sizeof(int64_t)});
        /* With edits, it is not of that commit. */
        if (part->build.commit && !part->build.is_dirty)
            join(merge, &bonds, part, BOND_COMMIT, slice_of(part->build.commit));
    }
    visit_labels(merge, &bonds);
    map_release(&bonds);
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
    struct part *const end = VECTOR_END(&merge->parts);
    for (struct part *part = merge->parts.items; part < end; part++)
        if (leader_of(merge, part) == part)
            VECTOR_PUSH(&merge->groups, (struct group){.build = {.id = part->leader,
                                                                 .stage = BUILD_IDENTIFIED,
                                                                 .began_us = INT64_MAX,
                                                                 .ended_us = part->order_us,
                                                                 .machine = part->build.machine}});
    VECTOR_SORT(&merge->groups, compare_groups);
    /* Until here, a group's id was its leader's position. */
    for (size_t i = 0; i < merge->groups.count; i++) {
        struct group *group = &merge->groups.items[i];
        merge->parts.items[group->build.id].group = group;
        group->build.id = (int64_t)i + 1;
    }
    for (struct part *part = merge->parts.items; part < end; part++) {
        part->group = leader_of(merge, part)->group;
        VECTOR_PUSH(&part->group->parts, part);
    }
}

static const char *list_machines(const struct group *group, struct arena *arena)
{
    struct strings machines = {0};
    struct buffer list = {0};
    for (size_t i = 0; i < group->parts.count; i++) {
        char *rest = arena_string(arena, group->parts.items[i]->build.machine);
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

/* An earlier export of a build may have been made before its commit was, so then the later one is believed.
 */
static bool is_corrected(const struct group *group, const struct part *part)
{
    for (size_t i = 0; i < group->parts.count && part->build.is_dirty; i++) {
        const struct part *other = group->parts.items[i];
        if (other->build.commit && !other->build.is_dirty)
            for (size_t j = 0; j < other->identities.count && part->identities.count == 1; j++)
                if (other->identities.items[j] == part->identities.items[0])
                    return true;
    }
    return false;
}

/* A label can join builds of different commits, and such a state is that of none of them. */
static void choose_commit(struct group *group)
{
    struct build *build = &group->build;
    int64_t newest_us = 0;
    for (size_t i = 0; i < group->parts.count; i++) {
        const struct part *part = group->parts.items[i];
        if (!part->build.commit || is_corrected(group, part))
            continue;
        group->mixes_commits |= build->commit && strcmp(build->commit, part->build.commit) != 0;
        build->is_dirty |= part->build.is_dirty || group->mixes_commits;
        if (part->order_us > newest_us) {
            newest_us = part->order_us;
            build->commit = part->build.commit;
            build->subject = part->build.subject;
            build->branch = part->build.branch;
        }
    }
}

static void describe_group(struct merge *merge, struct group *group)
{
    struct build *build = &group->build;
    for (size_t i = 0; i < group->parts.count; i++) {
        const struct part *part = group->parts.items[i];
        build->began_us = min_i64(build->began_us, part->build.began_us);
        build->origin = part->build.origin == ORIGIN_WATCHED ? ORIGIN_WATCHED : build->origin;
        for (size_t j = 0; j < part->identities.count; j++)
            store_put_build_identity(merge->store, part->identities.items[j], build->id);
    }
    build->machine = list_machines(group, merge->query->arena);
    choose_commit(group);
}

void groups_form(struct merge *merge)
{
    for (size_t i = 0; i < merge->inputs.count; i++)
        list_parts(merge, &merge->inputs.items[i]);
    join_parts(merge);
    make_groups(merge);
    visit_labels(merge, NULL);
    for (size_t i = 0; i < merge->groups.count; i++)
        describe_group(merge, &merge->groups.items[i]);
}
