/* One compile as the stacks that a flame graph shows. Their self times add up to exactly its total. */
#pragma once

#include "base/map.h"
#include "query/views/frame.h"
#include "query/views/sieve.h"
#include "query/views/span_tree.h"

/* A frame on top of the stack that `parent` ends. */
struct stack {
    int64_t self_us;
    struct frame frame;
    uint32_t parent;
    uint16_t depth;
    bool is_small; /* Its frame will be too narrow to show, however many compiles are added. */
};

/* Parents come before children, and the first is the empty stack. Equal stacks are not merged yet. */
struct stacks {
    struct stack *items;
    size_t count, capacity;
};

/* Turns the compiles of one database into stacks. */
struct stacker;

/* `sieve` must outlast it. */
struct stacker *stacker_create(struct store *store, const struct sieve *sieve);
void stacker_destroy(struct stacker *stacker);
/* Rooted by phase, each as long as `summary` says. The result lasts until the next call. */
const struct stacks *stacker_read(struct stacker *stacker, const struct compile *compile);

/* The names of directories and units, which frames refer to by position. A zeroed one is empty. */
struct places {
    struct strings names;
    struct map positions;
    struct arena arena;
};

/* These two fill `out` from stacks that are rooted by phase. */
void stacks_under_unit(struct stacks *out, const struct stacks *by_phase, const struct member *member,
                       const struct database *database, struct places *places);
void stacks_under_scopes(struct stacks *out, const struct stacks *by_phase, const struct sieve *sieve);
void places_release(struct places *places);

static inline uint32_t stacks_push(struct stacks *stacks, struct stack stack)
{
    VECTOR_PUSH(stacks, stack);
    return (uint32_t)stacks->count - 1;
}
