/* Lookups that give a position in an array, or NO_INDEX. They store the position plus one, so that a zeroed
 * map or table is empty. */
#pragma once

#include "base/map.h"

#define NO_INDEX UINT32_MAX

static inline uint32_t index_get(const struct map *map, struct digest key)
{
    return map_get(map, key) - 1;
}

static inline void index_put(struct map *map, struct digest key, size_t index)
{
    map_put(map, key, (uint32_t)index + 1);
}

/* The key's position, after giving it `index` if it had none. */
static inline uint32_t index_intern(struct map *map, struct digest key, size_t index)
{
    return map_intern(map, key, (uint32_t)index + 1) - 1;
}

/* For keys that are small numbers. Release it with free(table.items). */
struct index_table {
    uint32_t *items;
    size_t count, capacity;
};

static inline uint32_t index_table_get(const struct index_table *table, uint32_t key)
{
    return key < table->count ? table->items[key] - 1 : NO_INDEX;
}

/* NO_INDEX removes the key. */
static inline void index_table_put(struct index_table *table, uint32_t key, uint32_t index)
{
    if (key >= table->count)
        VECTOR_EXTEND(table, (size_t)key + 1);
    table->items[key] = index + 1;
}
