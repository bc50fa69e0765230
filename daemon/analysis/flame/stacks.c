#include "analysis/flame/stacks.h"

#include "model/events.h"

/* What an event's spans become. */
struct treatment {
    bool is_hidden;   /* It only holds other work, so it gets no frame. */
    bool opens_phase; /* Its spans are in `phase`. */
    enum phase phase;
};

/* Where the spans inside a span go. All numbers but the phase are positions in the stacks. */
struct context {
    enum phase phase;
    uint32_t stack;
    uint32_t header;                   /* The innermost one, or 0. */
    uint32_t first_owner, owner_count; /* The functions that back-end time goes to. */
};

struct stacker {
    VECTOR(struct treatment) treatments; /* By event. */

    struct span_tree tree;
    VECTOR(struct context) contexts; /* By span. */
    struct stacks stacks;
    int64_t left_us[PHASE_COUNT]; /* What no span has claimed yet. */
};

void stacker_name_event(void *context, uint32_t event, struct slice name)
{
    static const char *const containers[] = {
        "ExecuteCompiler",   "ExecuteLinker",   "Optimizer",
        "OptModule",         "OptFunction",     "PerformPendingInstantiations",
        "PerFunctionPasses", "PerModulePasses", NULL};
    static const char *const openers[PHASE_COUNT] = {
        [PHASE_FRONT_REST] = "Frontend", [PHASE_OPTIMISER] = "Backend", [PHASE_MACHINE] = "CodeGenPasses"};
    struct stacker *stacker = context;
    struct treatment treatment = {.is_hidden =
                                      text_is_any(name.bytes, containers) || event_is_container(name.bytes)};
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        if (text_same(name.bytes, openers[phase]))
            treatment = (struct treatment){true, true, phase};
    VECTOR_EXTEND(&stacker->treatments, (size_t)event + 1);
    stacker->treatments.items[event] = treatment;
}

struct stacker *stacker_create(void)
{
    return memory_zeroed(1, sizeof(struct stacker));
}

void stacker_destroy(struct stacker *stacker)
{
    free(stacker->treatments.items);
    span_tree_release(&stacker->tree);
    free(stacker->contexts.items);
    free(stacker->stacks.items);
    free(stacker);
}

static struct treatment treatment_of(const struct stacker *stacker, uint32_t event)
{
    return event < stacker->treatments.count ? stacker->treatments.items[event] : (struct treatment){0};
}

/* All that is too deep gets one frame. */
static inline uint32_t push(struct stacker *stacker, uint32_t parent, struct frame frame)
{
    const struct stack *below = &stacker->stacks.items[parent];
    struct stack stack = {0, frame, parent, below->depth + 1};
    if (stack.depth >= VIEW_MAX_DEPTH)
        stack = (struct stack){0, frame_of(FRAME_DEEPER, 0, 0),
                               below->depth == VIEW_MAX_DEPTH ? below->parent : parent, VIEW_MAX_DEPTH};
    VECTOR_PUSH(&stacker->stacks, stack);
    return (uint32_t)stacker->stacks.count - 1;
}

/* A phase is measured by the trace's totals, which its spans can exceed by rounding. */
static void claim(struct stacker *stacker, enum phase phase, uint32_t stack, int64_t time_us)
{
    if (stack == stack_of_phase(phase))
        return;
    const int64_t claimed_us = max_i64(0, min_i64(time_us, stacker->left_us[phase]));
    stacker->left_us[phase] -= claimed_us;
    stacker->stacks.items[stack].self_us += claimed_us;
}

/* A header stands right on its includer, whatever was being parsed there, so that equal chains merge. */
static void enter_header(struct stacker *stacker, const struct nested_span *span, struct context *context)
{
    context->phase = PHASE_HEADERS;
    context->stack = context->header =
        push(stacker, context->header ? context->header : stack_of_phase(PHASE_HEADERS),
             frame_of(FRAME_HEADER, 0, span->key));
}

static void enter_template(struct stacker *stacker, const struct nested_span *span, struct context *context)
{
    uint32_t parent = context->header ? context->header : stack_of_phase(PHASE_TEMPLATES);
    if (context->phase == PHASE_TEMPLATES)
        parent = context->stack;
    context->phase = PHASE_TEMPLATES;
    context->stack = push(stacker, parent, frame_of(FRAME_TEMPLATE, 0, span->key));
}

static void enter_task(struct stacker *stacker, const struct nested_span *span, struct context *context)
{
    const struct treatment treatment = treatment_of(stacker, span->event);
    const bool is_settled =
        context->phase == PHASE_HEADERS || context->phase == PHASE_TEMPLATES || context->phase == PHASE_LINK;
    if (treatment.opens_phase && !is_settled)
        *context = (struct context){.phase = treatment.phase, .stack = stack_of_phase(treatment.phase)};
    if (!treatment.is_hidden)
        context->stack = push(stacker, context->stack, frame_of(FRAME_TASK, span->event, span->key));
}

static void find_owners(struct stacker *stacker, const struct nested_span *span, struct context *context)
{
    const uint32_t count = span->key ? 1 : span->member_count;
    const bool is_known = context->owner_count == 1 && span->key &&
                          stacker->stacks.items[context->first_owner].frame.key == span->key;
    if (!count || is_known)
        return;
    context->first_owner = (uint32_t)stacker->stacks.count;
    context->owner_count = count;
    for (uint32_t i = 0; i < count; i++)
        push(stacker, context->stack,
             frame_of(FRAME_FUNCTION, 0,
                      span->key ? span->key : stacker->tree.members.items[span->first_member + i]));
}

/* Passes run functions through many layers of managers. Turned inside out, that is a function and its passes,
 * with the same shares as `functions` gives them. */
static void claim_for_functions(struct stacker *stacker, const struct nested_span *span,
                                const struct context *context)
{
    const bool is_pass = !treatment_of(stacker, span->event).is_hidden;
    const uint32_t count = context->owner_count ? context->owner_count : 1;
    const int64_t share_us = count == 1 ? span->self_us : span->self_us / count;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t owner = context->owner_count ? context->first_owner + i : context->stack;
        const uint32_t stack = is_pass ? push(stacker, owner, frame_of(FRAME_PASS, span->event, 0)) : owner;
        claim(stacker, context->phase, stack, share_us + (i < span->self_us - share_us * count));
    }
}

static void add_span(struct stacker *stacker, const struct nested_span *span, struct context *context)
{
    if (span->span_kind == SPAN_FUNCTION) {
        find_owners(stacker, span, context);
        claim_for_functions(stacker, span, context);
        return;
    }
    if (span->span_kind == SPAN_HEADER)
        enter_header(stacker, span, context);
    else if (span->span_kind == SPAN_TEMPLATE)
        enter_template(stacker, span, context);
    else
        enter_task(stacker, span, context);
    claim(stacker, context->phase, context->stack, span->self_us);
}

static void begin_phases(struct stacker *stacker, const struct compile *compile)
{
    memset(stacker->left_us, 0, sizeof stacker->left_us);
    phases_add(stacker->left_us, compile);
    stacks_begin_phases(&stacker->stacks);
}

static void end_phases(struct stacker *stacker)
{
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        if (stacker->left_us[phase])
            claim(stacker, phase, push(stacker, stack_of_phase(phase), frame_of(FRAME_UNTRACED, 0, 0)),
                  stacker->left_us[phase]);
}

struct stacks *stacker_read(struct stacker *stacker, const struct compile *compile,
                            const struct packed *packed)
{
    const enum phase outermost = compile->kind == COMPILE_LINK ? PHASE_LINK : PHASE_OTHER;
    if (!span_tree_read(&stacker->tree, packed))
        return NULL;
    span_tree_join_threads(&stacker->tree);
    begin_phases(stacker, compile);
    VECTOR_RESERVE(&stacker->contexts, stacker->tree.spans.count);
    struct context *contexts = stacker->contexts.items;
    contexts[0] = (struct context){.phase = outermost, .stack = stack_of_phase(outermost)};
    for (size_t i = 1; i < stacker->tree.spans.count; i++) {
        contexts[i] = contexts[stacker->tree.spans.items[i].parent];
        add_span(stacker, &stacker->tree.spans.items[i], &contexts[i]);
    }
    end_phases(stacker);
    return &stacker->stacks;
}

void stacks_begin_phases(struct stacks *stacks)
{
    stacks_clear(stacks);
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        VECTOR_PUSH(stacks, (struct stack){.frame = frame_of(FRAME_PHASE, 0, phase), .depth = 1});
}

void stacks_separate_templates(struct stacks *stacks)
{
    for (struct stack *stack = stacks->items; stack < VECTOR_END(stacks); stack++)
        if (stack->frame.kind == FRAME_TEMPLATE && stacks->items[stack->parent].frame.kind == FRAME_HEADER)
            stack->parent = stack_of_phase(PHASE_TEMPLATES);
}
