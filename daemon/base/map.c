#include "base/map.h"

enum { LEAST_SLOTS = 64 };

struct digest digest_of(const void *bytes, size_t length, uint64_t seed)
{
    const XXH128_hash_t hash = XXH3_128bits_withSeed(bytes, length, seed);
    return (struct digest){hash.low64, (uint32_t)hash.high64};
}

void map_grow(struct map *map)
{
    struct map grown = {.count = map->count, .capacity = map->capacity ? map->capacity * 2 : LEAST_SLOTS};
    grown.slots = memory_zeroed(grown.capacity, sizeof *grown.slots);
    /* Touch the pages now. A probe would read each one before writing it, which costs a second page fault and
     * a TLB shootdown. */
    explicit_bzero(grown.slots, grown.capacity * sizeof *grown.slots);
    for (size_t i = 0; i < map->capacity; i++) {
        const struct map_slot slot = map->slots[i];
        if (slot.value)
            *map_probe(&grown, (struct digest){slot.low, slot.high}) = slot;
    }
    free(map->slots);
    *map = grown;
}

void map_clear(struct map *map)
{
    if (map->count)
        memset(map->slots, 0, map->capacity * sizeof *map->slots);
    map->count = 0;
}

void map_release(struct map *map)
{
    free(map->slots);
    *map = (struct map){0};
}
