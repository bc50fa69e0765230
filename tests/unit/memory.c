#include "support/suite.h"

static int compare_ids(const void *a, const void *b)
{
    return compare_i64(*(const uint32_t *)a, *(const uint32_t *)b);
}

START_TEST(ids_of_any_number_and_size_are_sorted)
{
    uint64_t seed = 1;
    for (uint32_t round = 0; round < 320; round++) {
        struct ids ids = {0};
        for (size_t count = 1 + random_below(&seed, 150); ids.count < count;)
            VECTOR_PUSH(&ids, (uint32_t)random_below(&seed, UINT64_C(2) << round % 32));
        const size_t size = ids.count * sizeof *ids.items;
        char *expected = arena_copy(&scratch, ids.items, size);
        qsort(expected, ids.count, sizeof *ids.items, compare_ids);
        ids_sort(&ids);
        ck_assert(memcmp(ids.items, expected, size) == 0);
        free(ids.items);
    }
}
END_TEST

SUITE("memory", ids_of_any_number_and_size_are_sorted)
