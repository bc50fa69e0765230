#include "analysis/flame/reshape.h"

/* The places of a unit: its directories from the outermost, each with its slash, and then its name. */
static struct strings route_of(const struct reshaper *reshaper, const struct state_entry *entry,
                               struct arena *arena)
{
    const char *path = state_entry_path(entry, reshaper->build_prefix, arena);
    struct strings route = {0};
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        if (slash > path)
            VECTOR_PUSH(&route, arena_copy(arena, path, (size_t)(slash + 1 - path)));
    VECTOR_PUSH(&route, entry->name);
    arena_adopt(arena, route.items);
    return route;
}

void reshaper_add_unit(struct reshaper *reshaper, const struct state_entry *entry)
{
    const struct strings route = route_of(reshaper, entry, &reshaper->arena);
    for (size_t i = 0; i < route.count; i++)
        text_set_add(&reshaper->places, route.items[i], &reshaper->arena);
}

void reshaper_set_groups(struct reshaper *reshaper, enum span_kind kind, enum symbol_group grouping,
                         const uint32_t *groups, size_t count)
{
    uint32_t *representatives = arena_alloc(&reshaper->arena, count, sizeof *representatives);
    struct ids firsts = {0}; /* By group. */
    for (uint32_t key = 1; key < count; key++) {
        VECTOR_EXTEND(&firsts, (size_t)groups[key] + 1);
        uint32_t *first = &firsts.items[groups[key]];
        representatives[key] = *first = *first ? *first : key;
    }
    free(firsts.items);
    reshaper->representatives[kind][grouping] = (struct ids){representatives, count, count};
}

void reshaper_add_major_header(struct reshaper *reshaper, uint32_t header)
{
    VECTOR_EXTEND(&reshaper->is_major, (size_t)header + 1);
    reshaper->is_major.items[header] = true;
}

void reshaper_release(struct reshaper *reshaper)
{
    text_set_finish(&reshaper->places, &reshaper->arena);
    free(reshaper->is_major.items);
    arena_release(&reshaper->arena);
    *reshaper = (struct reshaper){0};
}

void reshape_under_unit(const struct reshaper *reshaper, struct stacks *out, const struct stacks *stacks,
                        const struct state_entry *entry)
{
    struct arena arena = {0};
    const struct strings route = route_of(reshaper, entry, &arena);
    uint32_t unit = 0;
    stacks_clear(out);
    for (size_t i = 0; i < route.count; i++) {
        const uint32_t place = text_set_position(&reshaper->places, route.items[i]);
        unit = stacks_push(out, unit, frame_of(i + 1 < route.count ? FRAME_DIRECTORY : FRAME_UNIT, 0, place));
    }
    arena_release(&arena);
    VECTOR_RESERVE(out, out->count + stacks->count);
    for (size_t i = 1; i < stacks->count; i++) {
        out->items[unit + i] = stacks->items[i];
        out->items[unit + i].parent += unit;
    }
    out->count = unit + stacks->count;
}

static inline struct frame group_frame(const struct reshaper *reshaper, enum frame_kind kind,
                                       enum symbol_group grouping, struct frame symbol)
{
    const struct ids *representatives = &reshaper->representatives[frame_span_kind(symbol)][grouping];
    return frame_of(kind, frame_span_kind(symbol),
                    symbol.key < representatives->count ? representatives->items[symbol.key] : 0);
}

void reshape_under_scopes(const struct reshaper *reshaper, struct stacks *out, const struct stacks *stacks,
                          bool has_arguments)
{
    uint32_t *positions = memory_zeroed(stacks->count, sizeof *positions);
    stacks_clear(out);
    for (size_t i = 1; i < stacks->count; i++) {
        const struct frame frame = stacks->items[i].frame;
        uint32_t parent = positions[stacks->items[i].parent];
        if (frame_is_symbol(frame)) {
            parent = stacks_push(out, 0, group_frame(reshaper, FRAME_NAMESPACE, SYMBOL_NAMESPACE, frame));
            parent = stacks_push(out, parent,
                                 has_arguments
                                     ? group_frame(reshaper, FRAME_CLASS, SYMBOL_CLASS, frame)
                                     : group_frame(reshaper, FRAME_CLASS_TEMPLATE, SYMBOL_TEMPLATE, frame));
        }
        positions[i] =
            out->items[parent].frame.kind == FRAME_PHASE ? parent : stacks_push(out, parent, frame);
        out->items[positions[i]].self_us += stacks->items[i].self_us;
    }
    free(positions);
}

void reshape_under_headers(struct stacks *out, const struct stacks *stacks)
{
    VECTOR_RESERVE(out, stacks->count);
    out->count = stacks->count;
    memcpy(out->items, stacks->items, stacks->count * sizeof *out->items);
    for (struct stack *stack = out->items; stack < VECTOR_END(out); stack++)
        if (stack->frame.kind == FRAME_PHASE && stack->frame.key == PHASE_HEADERS)
            stack->frame = frame_of(FRAME_IN_HEADERS, 0, 0);
}

void reshape_join_instances(const struct reshaper *reshaper, struct stacks *out, const struct stacks *stacks)
{
    VECTOR_RESERVE(out, stacks->count);
    out->count = stacks->count;
    for (size_t i = 0; i < out->count; i++) {
        const struct frame frame = stacks->items[i].frame;
        out->items[i] = stacks->items[i];
        if (frame_is_symbol(frame))
            out->items[i].frame = group_frame(reshaper, frame.kind, SYMBOL_TEMPLATE, frame);
    }
}

static bool is_major(const struct reshaper *reshaper, uint32_t header)
{
    return header < reshaper->is_major.count && reshaper->is_major.items[header];
}

void reshape_lift_major_headers(const struct reshaper *reshaper, struct stacks *stacks)
{
    for (struct stack *stack = stacks->items; stack < VECTOR_END(stacks); stack++) {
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
    for (const struct stack *stack = stacks->items; stack < VECTOR_END(stacks); stack++) {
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
