#include "buildtally/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>

enum { ARENA_BLOCK_BYTES = 32 << 10, ARENA_ALIGNMENT = 8, LEAST_CAPACITY = 16, HUGE_PAGE_BYTES = 2 << 20 };

void *memory_checked(void *block)
{
    if (!block) {
        (void)fputs("buildtally: out of memory\n", stderr);
        abort();
    }
    return block;
}

/* Large tables are read at random, where small pages cost a fault each and then a TLB miss per read. */
static void *with_huge_pages(char *block, size_t size)
{
    const size_t lead = -(uintptr_t)block % HUGE_PAGE_BYTES;
    if (size >= lead + HUGE_PAGE_BYTES)
        (void)madvise(block + lead, (size - lead) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES,
                      MADV_HUGEPAGE); /* A failure is harmless. */
    return block;
}

void *memory_zeroed(size_t count, size_t size)
{
    return with_huge_pages(memory_checked(calloc(count ? count : 1, size)), count * size);
}

void *memory_grow(void *items, size_t *capacity, size_t needed, size_t size)
{
    const size_t grown = *capacity + *capacity / 2 + LEAST_CAPACITY;
    *capacity = needed > grown ? needed : grown;
    return memory_checked(reallocarray(items, *capacity, size));
}

void memory_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, size, compare);
}

size_t memory_sort_first(void *items, size_t count, size_t size, size_t wanted,
                         int (*compare)(const void *, const void *))
{
    enum { MOST_INSERTED = 100 };
    char *bytes = items;
    const size_t sorted = wanted < count && wanted <= MOST_INSERTED ? wanted : count;
    memory_sort(items, sorted, size, compare);
    for (size_t i = sorted; i < count; i++) {
        size_t place = sorted;
        while (place > 0 && compare(bytes + i * size, bytes + (place - 1) * size) < 0)
            place--;
        if (place < sorted) {
            memmove(bytes + (place + 1) * size, bytes + place * size, (sorted - 1 - place) * size);
            memcpy(bytes + place * size, bytes + i * size, size);
        }
    }
    return wanted < count ? wanted : count;
}

static void sort_by_insertion(uint32_t *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const uint32_t id = items[i];
        size_t place = i;
        for (; place > 0 && items[place - 1] > id; place--)
            items[place] = items[place - 1];
        items[place] = id;
    }
}

static void sort_by_byte(const uint32_t *from, uint32_t *to, size_t count, uint32_t shift)
{
    uint32_t starts[UINT8_MAX + 2] = {0};
    for (size_t i = 0; i < count; i++)
        starts[(from[i] >> shift & UINT8_MAX) + 1]++;
    for (size_t digit = 0; digit < UINT8_MAX; digit++)
        starts[digit + 1] += starts[digit];
    for (size_t i = 0; i < count; i++)
        to[starts[from[i] >> shift & UINT8_MAX]++] = from[i];
}

/* A radix sort, because a scan of a large project sorts a million ids. */
void ids_sort(struct ids *ids)
{
    enum { MOST_INSERTED = 48 };
    if (ids->count <= MOST_INSERTED) {
        sort_by_insertion(ids->items, ids->count);
        return;
    }
    uint32_t used_bits = 0;
    for (size_t i = 0; i < ids->count; i++)
        used_bits |= ids->items[i];
    uint32_t *spare = memory_zeroed(ids->count, sizeof *spare);
    for (uint32_t shift = 0; shift < 32 && used_bits >> shift; shift += 16) {
        sort_by_byte(ids->items, spare, ids->count, shift);
        sort_by_byte(spare, ids->items, ids->count, shift + 8);
    }
    free(spare);
}

void ids_sort_distinct(struct ids *ids, size_t first)
{
    if (ids->count <= first)
        return;
    struct ids rest = {ids->items + first, ids->count - first, 0};
    ids_sort(&rest);
    ids->count = first + 1;
    for (size_t i = 1; i < rest.count; i++)
        if (rest.items[i] != ids->items[ids->count - 1])
            ids->items[ids->count++] = rest.items[i];
}

void *arena_adopt(struct arena *arena, void *block)
{
    VECTOR_PUSH(&arena->blocks, block);
    return block;
}

static char *arena_take(struct arena *arena, size_t size)
{
    size = (size + ARENA_ALIGNMENT) & ~(size_t)(ARENA_ALIGNMENT - 1);
    if (size > ARENA_BLOCK_BYTES / 4)
        return arena_adopt(arena, memory_checked(malloc(size)));
    if (size > arena->left) {
        arena->next = arena_adopt(arena, memory_checked(malloc(ARENA_BLOCK_BYTES)));
        arena->left = ARENA_BLOCK_BYTES;
    }
    arena->next += size;
    arena->left -= size;
    return arena->next - size;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    /* calloc() checks for overflow, and leaves the pages of a large array untouched until they are used. */
    if (count > ARENA_BLOCK_BYTES / 4 / size)
        return arena_adopt(arena, memory_zeroed(count, size));
    return memset(arena_take(arena, count * size), 0, count * size);
}

char *arena_copy(struct arena *arena, const void *bytes, size_t length)
{
    char *copy = arena_take(arena, length + 1);
    if (length)
        memcpy(copy, bytes, length);
    copy[length] = '\0';
    return copy;
}

char *arena_string(struct arena *arena, const char *text)
{
    return text ? arena_copy(arena, text, strlen(text)) : NULL;
}

char *arena_vformat(struct arena *arena, const char *format, va_list arguments)
{
    char *text = NULL;
    const int length = vasprintf(&text, format, arguments);
    return arena_adopt(arena, memory_checked(length < 0 ? NULL : text));
}

char *arena_format(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

void arena_release(struct arena *arena)
{
    for (size_t i = 0; i < arena->blocks.count; i++)
        free(arena->blocks.items[i]);
    free(arena->blocks.items);
    *arena = (struct arena){0};
}
