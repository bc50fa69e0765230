/* A map from keys to indices of an array. */
#pragma once

#include "base/map.h"

#include <assert.h>

#define NO_INDEX UINT32_MAX

/* A zeroed one is empty. A struct map cannot hold 0, so this stores each index plus one. */
struct index_map {
    struct map map;
};

/* NO_INDEX when the key is absent. */
static inline uint32_t index_map_get(const struct index_map *indices, struct digest key)
{
    return map_get(&indices->map, key) - 1;
}

static inline void index_map_put(struct index_map *indices, struct digest key, size_t index)
{
    assert(index < NO_INDEX);
    map_put(&indices->map, key, (uint32_t)index + 1);
}

/* The key's index, after giving it `index` if it had none. */
static inline uint32_t index_map_intern(struct index_map *indices, struct digest key, size_t index)
{
    assert(index < NO_INDEX);
    return map_intern(&indices->map, key, (uint32_t)index + 1) - 1;
}

static inline void index_map_release(struct index_map *indices)
{
    map_release(&indices->map);
}
