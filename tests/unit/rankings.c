#include "analysis/breakdown.h"
#include "analysis/bulk_breakdown.h"
#include "analysis/dependents.h"
#include "analysis/top_k.h"
#include "analysis/unit_totals.h"
#include "support/suite.h"

#include <inttypes.h>

struct named_time {
    const char *name;
    int64_t total_us;
};

/* Keys count from 1, in the order given. */
static struct ranking rank(struct top_k top, const struct named_time *rows, uint32_t count)
{
    top.arena = &scratch;
    for (uint32_t i = 0; i < count; i++)
        top_k_add(&top, i + 1, &(struct figures){.total_us = rows[i].total_us, .self_us = 1});
    const struct ids finalists = top_k_finalists(&top);
    for (size_t i = 0; i < finalists.count; i++)
        top_k_name(&top, finalists.items[i], slice_of(rows[finalists.items[i] - 1].name));
    return top_k_finish(&top);
}

static const char *names_of(struct ranking ranking)
{
    const char *text = "";
    for (size_t i = 0; i < ranking.rows.count; i++)
        text = arena_format(&scratch, "%s%s", text, ranking.rows.items[i].name);
    return text;
}

START_TEST(names_break_ties_and_hidden_rows_still_count)
{
    static const struct named_time rows[] = {{"d", 5}, {"c", 9}, {"b", 5}, {"a", 1}};
    const struct ranking ranking = rank((struct top_k){.limit = 2}, rows, 4);
    ck_assert_str_eq(names_of(ranking), "cb");
    ck_assert_int_eq(ranking.count, 4);
    ck_assert_int_eq(ranking.self_us, 4);
    ck_assert_str_eq(names_of(rank((struct top_k){ORDER_BY_NAME, .limit = 3}, rows, 4)), "abc");

    const struct ids allowed = {(uint32_t[]){1, 4}, 2, 2};
    const struct ranking filtered = rank((struct top_k){.limit = 9, .allowed = &allowed}, rows, 4);
    ck_assert_str_eq(names_of(filtered), "da");
    ck_assert_int_eq(filtered.count, 2);

    const struct ids dependents = {(uint32_t[]){0, 0, 1, 0, 7}, 5, 5};
    ck_assert_str_eq(
        names_of(rank((struct top_k){ORDER_BY_DEPENDENTS, 3, .dependents = dependents}, rows, 4)), "acb");
}
END_TEST

START_TEST(the_top_is_the_start_of_the_whole_ranking)
{
    enum { ROWS = 2000 };
    static struct named_time rows[ROWS];
    uint64_t seed = 3;
    for (int round = 0; round < 20; round++) {
        const uint64_t distinct_times = 1 + random_below(&seed, 300);
        for (size_t i = 0; i < ROWS; i++)
            rows[i] =
                (struct named_time){arena_format(&scratch, "%" PRIu64 "-%zu", random_below(&seed, 999), i),
                                    (int64_t)random_below(&seed, distinct_times)};
        const size_t limit = 1 + random_below(&seed, 40);
        const struct ranking top = rank((struct top_k){.limit = limit}, rows, ROWS);
        const struct ranking all = rank((struct top_k){.limit = ROWS}, rows, ROWS);
        ck_assert_uint_eq(top.rows.count, limit);
        for (size_t i = 0; i < limit; i++)
            ck_assert_uint_eq(top.rows.items[i].key, all.rows.items[i].key);
    }
}
END_TEST

static struct state_entry entry_of(int64_t unit, const char *source, int64_t total_us, int64_t peak_bytes)
{
    return (struct state_entry){.unit = unit,
                                .source = source,
                                .name = source,
                                .compile = {.total_us = total_us,
                                            .wall_us = FIGURE_UNKNOWN,
                                            .cpu_us = FIGURE_UNKNOWN,
                                            .peak_bytes = peak_bytes}};
}

START_TEST(compiles_add_up_by_unit_and_by_directory)
{
    struct state_entry items[] = {entry_of(1, "x/a.c", 10, 5), entry_of(2, "x/b.c", 25, 9),
                                  entry_of(1, "x/a.c", 15, 7), entry_of(3, "$BUILD/c.c", 1, FIGURE_UNKNOWN)};
    const struct state_entries entries = {items, 4, 4};
    const struct unit_totals folders = unit_totals_of(&entries, UNITS_BY_DIRECTORY, "out/", &scratch);
    ck_assert_uint_eq(folders.count, 2);
    ck_assert_str_eq(folders.items[1].name, "out");
    const struct unit_total *x = &folders.items[0];
    ck_assert(x->total_us == 50 && x->units == 2 && x->compiles == 3 && x->peak_bytes == 9 &&
              x->cpu_us == FIGURE_UNKNOWN);

    const struct unit_totals slowest = unit_totals_slowest(&entries, 2, &scratch);
    ck_assert_uint_eq(slowest.count, 2);
    ck_assert_str_eq(slowest.items[0].name, "x/a.c");
    ck_assert_str_eq(slowest.items[1].name, "x/b.c");
}
END_TEST

START_TEST(a_unit_depends_on_a_directory_once_and_not_through_its_source)
{
    struct dependents dependents = {(const uint32_t[]){0, 1, 2, 2}, .last_file = 3};
    dependents_add(&dependents, &(struct ids){(uint32_t[]){1, 2, 3}, 3, 3});
    dependents_add(&dependents, &(struct ids){(uint32_t[]){1, 3}, 2, 2});
    const struct ids counts = dependents_finish(&dependents, &scratch);
    ck_assert_uint_eq(counts.items[1], 0);
    ck_assert_uint_eq(counts.items[2], 2);
}
END_TEST

static bool add_headers(struct breakdown *breakdown, const struct span *spans, size_t count)
{
    struct buffer bytes = {0};
    struct pack_writer writer = pack_begin(SPAN_HEADER, &bytes);
    for (size_t i = 0; i < count; i++)
        pack_span(&writer, &spans[i]);
    const bool ok = breakdown_add(breakdown, &(struct compile){0}, pack_end(&writer));
    free(bytes.items);
    return ok;
}

START_TEST(a_header_is_broken_down_by_includer_included_and_unit)
{
    enum { OUTER = 1, SUBJECT, INNER, INNERMOST };
    struct breakdown breakdown = {SPAN_HEADER, SUBJECT, .last_key = INNERMOST};
    ck_assert(add_headers(&breakdown,
                          (const struct span[]){{0, 100, EVENT_SOURCE, OUTER, 0},
                                                {10, 50, EVENT_SOURCE, SUBJECT, 1},
                                                {20, 30, EVENT_SOURCE, INNER, 2},
                                                {25, 5, EVENT_SOURCE, INNERMOST, 3}},
                          4));
    ck_assert(add_headers(
        &breakdown, (const struct span[]){{0, 7, EVENT_SOURCE, SUBJECT, 0}, {10, 9, EVENT_SOURCE, INNER, 0}},
        2));
    ck_assert_int_eq(breakdown.above.items[0].total_us, 7);
    ck_assert_int_eq(breakdown.above.items[1].total_us, 50);
    ck_assert_uint_eq(breakdown.chains.items[1].header, OUTER);
    ck_assert_uint_eq(breakdown.below.count, INNER + 1);
    ck_assert_int_eq(breakdown.below.items[INNER].total_us, 30);
    ck_assert(breakdown.units.items[0].total_us == 50 && breakdown.units.items[1].total_us == 7);
    ck_assert(!add_headers(
        &breakdown, (const struct span[]){{0, 7, EVENT_SOURCE, 99, 0}, {9, 700000, EVENT_SOURCE, 1, 0}}, 2));
    breakdown_release(&breakdown);
}
END_TEST

START_TEST(many_templates_are_broken_down_at_once_and_recursion_counts_once)
{
    /* 1 sets off 2, which sets off 1 again, and 3. Then 2 stands alone. */
    static const struct span spans[] = {{0, 100, EVENT_INSTANTIATE_CLASS, 1, 0},
                                        {0, 60, EVENT_INSTANTIATE_CLASS, 2, 1},
                                        {0, 20, EVENT_INSTANTIATE_CLASS, 1, 2},
                                        {60, 30, EVENT_INSTANTIATE_CLASS, 3, 1},
                                        {100, 7, EVENT_INSTANTIATE_CLASS, 2, 0}};
    struct buffer packed = {0};
    struct pack_writer writer = pack_begin(SPAN_TEMPLATE, &packed);
    for (size_t i = 0; i < COUNT_OF(spans); i++)
        pack_span(&writer, &spans[i]);
    const struct slice value = pack_end(&writer);
    struct bulk_breakdown bulk = {SPAN_TEMPLATE, .last_key = 3, .most_keys = 1, .most_units = 1};
    bulk_breakdown_want(&bulk, 1);
    bulk_breakdown_want(&bulk, 2);
    for (uint32_t unit = 5; unit <= 6; unit++) {
        ck_assert(bulk_breakdown_add_spans(&bulk, value));
        bulk_breakdown_end_compile(&bulk, unit);
    }
    bulk_breakdown_finish(&bulk);
    static const char *const expected[][PART_COUNT] = {{"0:200x2 +0:0", "2:120x2 +1:60", "5:100x1 +1:100"},
                                                       {"1:120x2 +1:14", "1:40x2 +0:0", "5:67x1 +1:67"}};
    for (size_t i = 0; i < COUNT_OF(expected) * PART_COUNT; i++) {
        const struct top_rows *top = &bulk.subjects.items[i / PART_COUNT].parts[i % PART_COUNT];
        const struct timed_key *row = top->rows.items;
        ck_assert_str_eq(arena_format(&scratch, "%u:%" PRId64 "x%u +%" PRId64 ":%" PRId64, row->key,
                                      row->total_us, row->units, top->rest_count, top->rest_us),
                         expected[i / PART_COUNT][i % PART_COUNT]);
    }
    bulk.last_key = 2;
    ck_assert(!bulk_breakdown_add_spans(&bulk, value));
    bulk_breakdown_release(&bulk);
    free(packed.items);
}
END_TEST

SUITE("rankings", many_templates_are_broken_down_at_once_and_recursion_counts_once,
      names_break_ties_and_hidden_rows_still_count, the_top_is_the_start_of_the_whole_ranking,
      compiles_add_up_by_unit_and_by_directory, a_unit_depends_on_a_directory_once_and_not_through_its_source,
      a_header_is_broken_down_by_includer_included_and_unit)
