#include "commands/views/reshape.h"

#include "commands/costs/ranking.h"
#include "store/names.h"

enum { MAJOR_HEADERS = 20 };

/* The places of a entry: its directories from the outermost, each with its slash, and then its name. */
static struct strings route_of(const struct reshaper *reshaper, const struct state_entry *entry,
                               struct arena *arena)
{
    const char *path = entry->source ? key_shown(entry->source, reshaper->build_prefix, arena) : entry->trace;
    struct strings route = {0};
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        if (slash > path)
            VECTOR_PUSH(&route, arena_copy(arena, path, (size_t)(slash + 1 - path)));
    VECTOR_PUSH(&route, entry->name);
    arena_adopt(arena, route.items);
    return route;
}

static void number_places(struct reshaper *reshaper, const struct selection *selection)
{
    for (size_t i = 0; i < selection_size(selection); i++) {
        const struct strings route = route_of(reshaper, selection_at(selection, i), &reshaper->arena);
        for (size_t step = 0; step < route.count; step++) {
            const uint32_t next = (uint32_t)reshaper->places.count + 1;
            if (map_intern(&reshaper->place_numbers, digest_text(route.items[step]), next) == next)
                VECTOR_PUSH(&reshaper->places, route.items[step]);
        }
    }
}

static struct ids elect_leaders(const struct database *database, enum span_kind span_kind,
                                enum grouping grouping, struct arena *arena)
{
    struct arena scratch = {0};
    const uint32_t *groups = database_groups(database, span_kind, grouping, &scratch);
    const size_t count = (size_t)store_last_name(database->store, span_kind) + 1;
    struct ids leaders = {arena_alloc(arena, count, sizeof(uint32_t)), count, count};
    struct ids firsts = {0}; /* By group. */
    for (uint32_t key = 1; key < count; key++) {
        VECTOR_EXTEND(&firsts, (size_t)groups[key] + 1);
        uint32_t *first = &firsts.items[groups[key]];
        leaders.items[key] = *first = *first ? *first : key;
    }
    free(firsts.items);
    arena_release(&scratch);
    return leaders;
}

static void choose_major_headers(struct reshaper *reshaper, struct query *query, struct selection *selection)
{
    const struct ranking ranking =
        ranking_make(query, selection, &(struct rank_spec){SPAN_HEADER, GROUP_NONE, .limit = MAJOR_HEADERS});
    for (size_t i = 0; i < ranking.rows.count; i++) {
        VECTOR_EXTEND(&reshaper->is_major, (size_t)ranking.rows.items[i].key + 1);
        reshaper->is_major.items[ranking.rows.items[i].key] = true;
    }
}

struct reshaper reshaper_make(struct query *query, struct selection *selection, bool with_groups)
{
    struct reshaper reshaper = {.build_prefix = selection->database->layout.build_prefix};
    number_places(&reshaper, selection);
    if (!with_groups)
        return reshaper;
    choose_major_headers(&reshaper, query, selection);
    for (enum span_kind span_kind = SPAN_TEMPLATE; span_kind <= SPAN_FUNCTION; span_kind++)
        for (enum grouping grouping = 0; grouping < GROUP_NONE; grouping++)
            reshaper.leaders[span_kind][grouping] =
                elect_leaders(selection->database, span_kind, grouping, &reshaper.arena);
    return reshaper;
}

void reshaper_release(struct reshaper *reshaper)
{
    free(reshaper->places.items);
    map_release(&reshaper->place_numbers);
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
        const uint32_t place = map_get(&reshaper->place_numbers, digest_text(route.items[i])) - 1;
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
                                       enum grouping grouping, struct frame symbol)
{
    const struct ids *leaders = &reshaper->leaders[frame_span_kind(symbol)][grouping];
    return frame_of(kind, frame_span_kind(symbol),
                    symbol.key < leaders->count ? leaders->items[symbol.key] : 0);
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
            out->items[i].frame = group_frame(reshaper, frame.kind, GROUP_TEMPLATE, frame);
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
