/* A hash map from any bytes to a number. It keeps a 96-bit digest of each key instead of the key, so a
 * million long names take 32 MB; among a hundred million keys, two collide with odds of 1 in 10^13. */
#pragma once

#include "buildtally/text.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

struct digest {
    uint64_t low;
    uint32_t high;
};

struct map_slot {
    uint64_t low;
    uint32_t high;
    uint32_t value; /* 0 in an empty slot. */
};

enum { MAP_LARGE_SLOTS = 1 << 14 };

/* A zeroed map is empty. */
struct map {
    struct map_slot *slots;
    size_t count, capacity; /* The capacity is a power of two. */
};

/* Equal bytes under different seeds are different keys. */
struct digest digest_of(const void *bytes, size_t length, uint64_t seed);

static inline struct digest digest_text(const char *text)
{
    return digest_of(text, strlen(text), 0);
}

/* NULL counts as the empty text. */
static inline struct digest digest_optional_text(const char *text)
{
    return digest_text(text ? text : "");
}

static inline struct digest digest_pair(uint64_t a, uint64_t b)
{
    const uint64_t pair[] = {a, b};
    return digest_of(pair, sizeof pair, 0);
}

static inline struct map_slot *map_probe(const struct map *map, struct digest key)
{
    for (size_t i = key.low;; i++) {
        struct map_slot *slot = &map->slots[i & (map->capacity - 1)];
        if (!slot->value || (slot->low == key.low && slot->high == key.high))
            return slot;
    }
}

/* 0 when the key is absent. */
static inline uint32_t map_get(const struct map *map, struct digest key)
{
    return map->count ? map_probe(map, key)->value : 0;
}

static inline void map_prefetch(const struct map *map, struct digest key)
{
    if (map->count)
        __builtin_prefetch(&map->slots[key.low & (map->capacity - 1)]);
}

void map_grow(struct map *map);

static inline struct map_slot *map_claim(struct map *map, struct digest key, uint32_t value)
{
    /* A small map stays sparse, because saving probes is worth more than the memory. */
    if (map->count * 4 >= map->capacity * (map->capacity < MAP_LARGE_SLOTS ? 1 : 3))
        map_grow(map);
    struct map_slot *slot = map_probe(map, key);
    if (!slot->value) {
        *slot = (struct map_slot){key.low, key.high, value};
        map->count++;
    }
    return slot;
}

/* `value` must not be 0, which marks an empty slot. */
static inline void map_put(struct map *map, struct digest key, uint32_t value)
{
    map_claim(map, key, value)->value = value;
}

/* Inserts `value` if the key is absent. Returns the key's value. */
static inline uint32_t map_intern(struct map *map, struct digest key, uint32_t value)
{
    return map_claim(map, key, value)->value;
}

/* The next three keep indices into an array, which may be 0, in place of values. */
#define MAP_NO_INDEX SIZE_MAX

static inline size_t map_get_index(const struct map *map, struct digest key)
{
    return (size_t)map_get(map, key) - 1;
}

static inline void map_put_index(struct map *map, struct digest key, size_t index)
{
    map_put(map, key, (uint32_t)index + 1);
}

static inline size_t map_intern_index(struct map *map, struct digest key, size_t index)
{
    return map_intern(map, key, (uint32_t)index + 1) - 1;
}

/* Empties the map and keeps its memory. */
void map_clear(struct map *map);
void map_release(struct map *map);
