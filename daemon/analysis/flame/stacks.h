/* One compile as the stacks that a flame graph shows. Their self times add up to exactly its total. */
#pragma once

#include "analysis/flame/frame.h"
#include "analysis/flame/span_tree.h"
#include "model/phases.h"

/* A frame on top of the stack that `parent` ends. */
struct stack {
    int64_t self_us;
    struct frame frame;
    uint32_t parent;
    uint32_t depth; /* Known only in what a stacker gives. */
};

/* Parents come before children, and the first is the empty stack. Equal stacks are not merged yet. */
struct stacks {
    struct stack *items;
    size_t count, capacity;
};

/* Turns the compiles of one database into stacks. */
struct stacker;

struct stacker *stacker_create(void);
/* Tells it the name of an event; do so for all before reading. `context` is the stacker. */
void stacker_name_event(void *context, uint32_t event, struct slice name);
void stacker_destroy(struct stacker *stacker);
/* Rooted by phase, with each instantiation still on the header that set it off. The result lasts until the
 * next call, and is NULL if the spans are damaged. */
struct stacks *stacker_read(struct stacker *stacker, const struct compile *compile,
                            const struct packed *packed);

/* Leaves only the empty stack and the phases. */
void stacks_begin_phases(struct stacks *stacks);
/* Moves instantiations from headers to their own phase, so that each phase is as long as `summary` says. */
void stacks_separate_templates(struct stacks *stacks);

static inline uint32_t stack_of_phase(enum phase phase)
{
    return 1 + (uint32_t)phase;
}

/* Leaves only the empty stack. */
static inline void stacks_clear(struct stacks *stacks)
{
    stacks->count = 0;
    VECTOR_EXTEND(stacks, 1);
}

/* Returns the position of the new stack, which has no time yet. */
static inline uint32_t stacks_push(struct stacks *stacks, uint32_t parent, struct frame frame)
{
    VECTOR_PUSH(stacks, (struct stack){.frame = frame, .parent = parent});
    return (uint32_t)stacks->count - 1;
}
