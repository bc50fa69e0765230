/* The same stacks from other roots than the phases. */
#include "query/views/stacks.h"

static uint32_t push_place(struct stacks *out, uint32_t parent, enum frame_kind kind, struct slice name,
                           struct places *places)
{
    const uint32_t next = (uint32_t)places->names.count + 1;
    const uint32_t position = map_intern(&places->positions, digest_of(name.bytes, name.length, 0), next);
    if (position == next)
        VECTOR_PUSH(&places->names, arena_copy(&places->arena, name.bytes, name.length));
    return stacks_push(out, (struct stack){.frame = frame_of(kind, 0, position - 1), .parent = parent});
}

void stacks_under_unit(struct stacks *out, const struct stacks *by_phase, const struct member *member,
                       const struct database *database, struct places *places)
{
    const char *path = member->source
                           ? key_shown(member->source, database->layout.build_prefix, &places->arena)
                           : member->trace;
    out->count = 0;
    uint32_t parent = stacks_push(out, by_phase->items[0]);
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        if (slash > path)
            parent = push_place(out, parent, FRAME_DIRECTORY,
                                (struct slice){path, (size_t)(slash + 1 - path)}, places);
    const uint32_t unit = push_place(out, parent, FRAME_UNIT, slice_of(member->name), places);
    VECTOR_RESERVE(out, out->count + by_phase->count);
    for (size_t i = 1; i < by_phase->count; i++) {
        out->items[out->count] = by_phase->items[i];
        out->items[out->count++].parent += unit;
    }
}

static uint32_t push_scope(struct stacks *out, uint32_t parent, enum grouping grouping, struct frame named,
                           const struct sieve *sieve)
{
    const enum family family = named.kind == FRAME_TEMPLATE ? FAMILY_TEMPLATE : FAMILY_FUNCTION;
    const uint32_t scope = sieve_scope(sieve, family, grouping, named.key);
    const struct frame frame =
        frame_of(grouping == GROUP_CLASS ? FRAME_CLASS : FRAME_NAMESPACE, family, scope);
    return stacks_push(out, (struct stack){.frame = frame, .parent = parent, .is_small = !scope});
}

/* Each template and function leaves whatever set it off, and takes only its own time along. What has no C++
 * name stays under its phase. */
void stacks_under_scopes(struct stacks *out, const struct stacks *by_phase, const struct sieve *sieve)
{
    uint32_t *positions = memory_zeroed(by_phase->count, sizeof *positions);
    out->count = 0;
    for (size_t i = 0; i < by_phase->count; i++) {
        struct stack stack = by_phase->items[i];
        stack.parent = positions[stack.parent];
        if (stack.frame.kind == FRAME_TEMPLATE || stack.frame.kind == FRAME_FUNCTION)
            stack.parent = push_scope(out, push_scope(out, 0, GROUP_NAMESPACE, stack.frame, sieve),
                                      GROUP_CLASS, stack.frame, sieve);
        positions[i] = stacks_push(out, stack);
    }
    free(positions);
}

void places_release(struct places *places)
{
    free(places->names.items);
    map_release(&places->positions);
    arena_release(&places->arena);
    *places = (struct places){0};
}
