#include "fuzz.h"

#include "model/tally.h"

enum { LAST_KEY = 1000 };

/* Damaged or not, a value takes away exactly what it added. */
static void fold(enum span_kind kind, struct slice value)
{
    const struct compile compile = {.total_us = 3, .wall_us = 2};
    struct tally tally = {.span_kind = kind, .last_key = LAST_KEY};
    const bool is_whole = tally_add(&tally, &compile, value, 1);
    require(tally_add(&tally, &compile, value, -1) == is_whole);
    for (size_t i = 0; i < tally.touched.count; i++) {
        const struct figures row = tally_row(&tally, tally.touched.items[i]);
        require(!row.total_us && !row.self_us && !row.wall_us && !row.count && !row.units);
    }
    tally_release(&tally);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct slice value = {(const char *)data, size};
    for (enum span_kind kind = 0; kind < SPAN_KIND_COUNT; kind++)
        fold(kind, value);
    struct pack_reader set = unpack_begin(SPAN_OTHER, value);
    for (uint32_t id = 0; unpack_id(&set, &id);)
        continue;
    return 0;
}
