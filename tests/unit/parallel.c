#include "support/suite.h"

#include "os/parallel.h"

#include <stdatomic.h>

static void count_call(void *calls, size_t index)
{
    ((atomic_int *)calls)[index]++;
}

START_TEST(each_index_is_worked_on_once)
{
    uint64_t seed = 1;
    for (size_t round = 0; round < 100; round++) {
        const size_t count = round < 4 ? round : random_below(&seed, 3000);
        atomic_int *calls = arena_alloc(&scratch, count + 1, sizeof *calls);
        parallel_for(count, 1 + random_below(&seed, 8), count_call, calls);
        size_t wrong = 0;
        for (size_t i = 0; i <= count; i++)
            wrong += calls[i] != (i < count);
        ck_assert_uint_eq(wrong, 0);
    }
}
END_TEST

SUITE("parallel", each_index_is_worked_on_once)
