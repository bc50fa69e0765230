#include "query/views/reshape.h"

#include "store/names.h"

void reshaper_release(struct reshaper *reshaper)
{
    free(reshaper->places.items);
    map_release(&reshaper->place_numbers);
    free(reshaper->positions.items);
    free(reshaper->is_major.items);
    arena_release(&reshaper->arena);
    *reshaper = (struct reshaper){0};
}

static uint32_t push_place(struct reshaper *reshaper, struct stacks *out, enum frame_kind kind,
                           struct slice name)
{
    const uint32_t next = (uint32_t)reshaper->places.count + 1;
    const uint32_t number = map_intern(&reshaper->place_numbers, digest_of(name.bytes, name.length, 0), next);
    if (number == next)
        VECTOR_PUSH(&reshaper->places, arena_copy(&reshaper->arena, name.bytes, name.length));
    return stacks_push(out, (uint32_t)out->count - 1, frame_of(kind, 0, number - 1));
}

void reshape_under_unit(struct reshaper *reshaper, struct stacks *out, const struct stacks *stacks,
                        const struct member *member)
{
    const char *path =
        member->source ? key_shown(member->source, reshaper->database->layout.build_prefix, &reshaper->arena)
                       : member->trace;
    stacks_clear(out);
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        if (slash > path)
            push_place(reshaper, out, FRAME_DIRECTORY, (struct slice){path, (size_t)(slash + 1 - path)});
    const uint32_t unit = push_place(reshaper, out, FRAME_UNIT, slice_of(member->name));
    VECTOR_RESERVE(out, out->count + stacks->count);
    for (size_t i = 1; i < stacks->count; i++) {
        out->items[unit + i] = stacks->items[i];
        out->items[unit + i].parent += unit;
    }
    out->count = unit + stacks->count;
}

static struct ids elect_leaders(struct reshaper *reshaper, enum family family, enum grouping grouping)
{
    struct arena arena = {0};
    const uint32_t *groups = database_groups(reshaper->database, family, grouping, &arena);
    const size_t count = (size_t)store_last_name(reshaper->database->store, family) + 1;
    struct ids leaders = {arena_alloc(&reshaper->arena, count, sizeof(uint32_t)), count, count};
    struct ids firsts = {0}; /* By group. */
    for (uint32_t key = 1; key < count; key++) {
        VECTOR_EXTEND(&firsts, (size_t)groups[key] + 1);
        uint32_t *first = &firsts.items[groups[key]];
        leaders.items[key] = *first = *first ? *first : key;
    }
    free(firsts.items);
    arena_release(&arena);
    return leaders;
}

static inline struct frame group_frame(struct reshaper *reshaper, enum frame_kind kind,
                                       enum grouping grouping, struct frame symbol)
{
    const enum family family = frame_family(symbol);
    struct ids *leaders = &reshaper->leaders[family][grouping];
    if (!leaders->items)
        *leaders = elect_leaders(reshaper, family, grouping);
    return frame_of(kind, family, symbol.key < leaders->count ? leaders->items[symbol.key] : 0);
}

void reshape_under_scopes(struct reshaper *reshaper, struct stacks *out, const struct stacks *stacks,
                          bool has_arguments)
{
    VECTOR_RESERVE(&reshaper->positions, stacks->count);
    uint32_t *positions = reshaper->positions.items;
    positions[0] = 0;
    stacks_clear(out);
    for (size_t i = 1; i < stacks->count; i++) {
        const struct frame frame = stacks->items[i].frame;
        uint32_t parent = positions[stacks->items[i].parent];
        if (frame_is_symbol(frame)) {
            parent = stacks_push(out, 0, group_frame(reshaper, FRAME_NAMESPACE, GROUP_NAMESPACE, frame));
            parent = stacks_push(out, parent,
                                 has_arguments
                                     ? group_frame(reshaper, FRAME_CLASS, GROUP_CLASS, frame)
                                     : group_frame(reshaper, FRAME_CLASS_TEMPLATE, GROUP_TEMPLATE, frame));
        }
        positions[i] =
            out->items[parent].frame.kind == FRAME_PHASE ? parent : stacks_push(out, parent, frame);
        out->items[positions[i]].self_us += stacks->items[i].self_us;
    }
}

void reshape_under_headers(struct stacks *out, const struct stacks *stacks)
{
    VECTOR_RESERVE(out, stacks->count);
    out->count = stacks->count;
    memcpy(out->items, stacks->items, stacks->count * sizeof *out->items);
    for (struct stack *stack = out->items; stack < out->items + out->count; stack++)
        if (stack->frame.kind == FRAME_PHASE && stack->frame.key == PHASE_HEADERS)
            stack->frame = frame_of(FRAME_IN_HEADERS, 0, 0);
}

void reshape_join_instances(struct reshaper *reshaper, struct stacks *out, const struct stacks *stacks)
{
    VECTOR_RESERVE(out, stacks->count);
    out->count = stacks->count;
    for (size_t i = 0; i < out->count; i++) {
        const struct frame frame = stacks->items[i].frame;
        out->items[i] = stacks->items[i];
        if (frame_is_symbol(frame))
            out->items[i].frame = group_frame(reshaper, frame.kind, GROUP_TEMPLATE, frame);
    }
}

static bool is_major(const struct reshaper *reshaper, uint32_t header)
{
    return header < reshaper->is_major.count && reshaper->is_major.items[header];
}

void reshape_lift_major_headers(const struct reshaper *reshaper, struct stacks *stacks)
{
    for (struct stack *stack = stacks->items; stack < stacks->items + stacks->count; stack++) {
        if (stack->frame.kind != FRAME_HEADER || !is_major(reshaper, stack->frame.key))
            continue;
        for (const struct stack *below = &stacks->items[stack->parent];
             below->frame.kind == FRAME_HEADER && !is_major(reshaper, below->frame.key);
             below = &stacks->items[stack->parent])
            stack->parent = below->parent;
    }
}

void reshape_sample(struct stacks *out, const struct stacks *stacks, int64_t period_us, int64_t *clock_us)
{
    stacks_begin_phases(out);
    for (const struct stack *stack = stacks->items; stack < stacks->items + stacks->count; stack++) {
        if ((*clock_us += stack->self_us) < period_us)
            continue;
        const uint32_t base = (uint32_t)out->count - 1;
        VECTOR_EXTEND(out, out->count + stack->depth);
        for (const struct stack *at = stack; at->depth; at = &stacks->items[at->parent])
            out->items[base + at->depth] =
                (struct stack){.frame = at->frame, .parent = at->depth > 1 ? base + at->depth - 1 : 0};
        out->items[out->count - 1].self_us = *clock_us - *clock_us % period_us;
        *clock_us %= period_us;
    }
}
