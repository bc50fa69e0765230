/* Allocation, growable arrays and arenas. Running out of memory aborts with a message. That loses nothing,
 * because all writes are transactional and the next command starts a new daemon. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

__attribute__((returns_nonnull)) void *memory_checked(void *block);
__attribute__((returns_nonnull)) void *memory_zeroed(size_t count, size_t size);
__attribute__((returns_nonnull)) void *memory_grow(void *items, size_t *capacity, size_t needed, size_t size);
/* qsort() that accepts an empty array which was never allocated. */
void memory_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));
/* Puts the first `wanted` items in order, and returns how many those are. The others are lost. */
size_t memory_sort_first(void *items, size_t count, size_t size, size_t wanted,
                         int (*compare)(const void *, const void *));

/* A zeroed vector is empty. Release one with free(vector.items). */
#define VECTOR(type)                                                                                         \
    struct {                                                                                                 \
        type *items;                                                                                         \
        size_t count, capacity;                                                                              \
    }

static inline void *vector_room(void *items, size_t *capacity, size_t needed, size_t size)
{
    return items && needed <= *capacity ? items : memory_grow(items, capacity, needed, size);
}

static inline void *vector_zero_room(void *items, size_t *count, size_t *capacity, size_t needed, size_t size)
{
    items = vector_room(items, capacity, needed, size);
    if (needed > *count) {
        memset((char *)items + *count * size, 0, (needed - *count) * size);
        *count = needed;
    }
    return items;
}

#define VECTOR_RESERVE(v, n) ((v)->items = vector_room((v)->items, &(v)->capacity, (n), sizeof *(v)->items))
#define VECTOR_PUSH(v, ...) (VECTOR_RESERVE(v, (v)->count + 1), (v)->items[(v)->count++] = (__VA_ARGS__))
/* Lengthens the vector with zeroed items until it holds at least `n`. */
#define VECTOR_EXTEND(v, n)                                                                                  \
    ((v)->items = vector_zero_room((v)->items, &(v)->count, &(v)->capacity, (n), sizeof *(v)->items))
/* An empty vector's items may be NULL, and NULL + 0 is undefined in C. */
#define VECTOR_END(v) ((v)->items ? (v)->items + (v)->count : NULL)
#define VECTOR_SORT(v, compare) memory_sort((v)->items, (v)->count, sizeof *(v)->items, compare)

struct ids {
    uint32_t *items;
    size_t count, capacity;
};

void ids_sort(struct ids *ids);
/* Sorts those from position `first` on, and drops the repeats among them. */
void ids_sort_distinct(struct ids *ids, size_t first);

/* Memory that is released all at once. A zeroed arena is empty. */
struct arena {
    VECTOR(void *) blocks;
    char *next;
    size_t left;
};

/* The result is zeroed. */
__attribute__((returns_nonnull)) void *arena_alloc(struct arena *arena, size_t count, size_t size);
/* Copies `length` bytes and ends them with a NUL. */
__attribute__((returns_nonnull)) char *arena_copy(struct arena *arena, const void *bytes, size_t length);
/* NULL stays NULL. */
char *arena_string(struct arena *arena, const char *text);
__attribute__((format(printf, 2, 3), returns_nonnull)) char *arena_format(struct arena *arena,
                                                                          const char *format, ...);
__attribute__((format(printf, 2, 0), returns_nonnull)) char *
arena_vformat(struct arena *arena, const char *format, va_list arguments);
/* Makes the arena free a block from malloc(), such as a finished vector, and returns the block. */
void *arena_adopt(struct arena *arena, void *block);
void arena_release(struct arena *arena);

static inline int64_t min_i64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t max_i64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int compare_i64(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

/* Lexicographic comparison: the first pair that differs decides. */
static inline int compare_pairs(const int64_t pairs[][2], size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (pairs[i][0] != pairs[i][1])
            return compare_i64(pairs[i][0], pairs[i][1]);
    return 0;
}
