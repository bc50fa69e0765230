#include "model/tally.h"
#include "support/suite.h"

enum { ROUNDS = 300, MOST_SPANS = 60, KEYS = 6 };

/* Of any width up to `bits`, so that small and large ones are equally likely. */
static int64_t random_number(uint64_t *seed, uint64_t bits)
{
    return (int64_t)random_below(seed, UINT64_C(1) << random_below(seed, bits + 1));
}

static struct slice pack_all(enum span_kind kind, const struct span *spans, size_t count)
{
    struct buffer out = {0};
    struct pack_writer writer = pack_begin(kind, &out);
    for (size_t i = 0; i < count; i++)
        pack_span(&writer, &spans[i]);
    const struct slice value = pack_end(&writer);
    arena_adopt(&scratch, out.items);
    return value;
}

static bool is_same_span(const struct span *a, const struct span *b)
{
    return a->start_us == b->start_us && a->duration_us == b->duration_us && a->event == b->event &&
           a->key == b->key && a->depth == b->depth;
}

START_TEST(any_spans_come_back_as_they_were_packed)
{
    static const enum span_kind by_kind[] = {SPAN_HEADER, SPAN_TEMPLATE, SPAN_FUNCTION, SPAN_OTHER};
    uint64_t seed = 1;
    for (size_t round = 0; round < ROUNDS; round++) {
        const enum span_kind kind = by_kind[round % COUNT_OF(by_kind)];
        const size_t count = random_below(&seed, MOST_SPANS);
        struct span spans[MOST_SPANS];
        for (size_t i = 0; i < count; i++) {
            spans[i] = (struct span){.start_us = random_number(&seed, 40), .event = EVENT_SOURCE};
            spans[i].duration_us = random_number(&seed, 40);
            spans[i].key = (uint32_t)random_number(&seed, 31) + (kind == SPAN_HEADER);
            spans[i].depth = i ? (uint32_t)random_below(&seed, spans[i - 1].depth + 2) : 0;
            if (kind != SPAN_HEADER)
                spans[i].event = 1 + (uint32_t)random_number(&seed, 31);
        }
        struct pack_reader reader = unpack_begin(kind, pack_all(kind, spans, count));
        struct span span;
        for (size_t i = 0; i < count; i++)
            ck_assert(unpack_span(&reader, &span) && is_same_span(&span, &spans[i]));
        ck_assert(!unpack_span(&reader, &span) && !unpack_failed(&reader));
    }
}
END_TEST

START_TEST(any_records_come_back_as_they_were_packed)
{
    uint64_t seed = 2;
    struct record records[ROUNDS];
    struct buffer out = {0};
    struct pack_writer writer = pack_begin(SPAN_PASS, &out);
    for (size_t i = 0; i < ROUNDS; i++) {
        records[i] = (struct record){.event = (uint32_t)random_number(&seed, 32), .is_pass = i % 3 == 0};
        records[i].duration_us = random_number(&seed, 46);
        records[i].count = random_number(&seed, 46);
        pack_record(&writer, &records[i]);
    }
    struct pack_reader reader = unpack_begin(SPAN_PASS, pack_end(&writer));
    struct record record;
    for (const struct record *packed = records; packed < records + ROUNDS; packed++)
        ck_assert(unpack_record(&reader, &record) && record.event == packed->event &&
                  record.is_pass == packed->is_pass && record.duration_us == packed->duration_us &&
                  record.count == packed->count);
    ck_assert(!unpack_record(&reader, &record) && !unpack_failed(&reader));
    free(out.items);
}
END_TEST

/* Each span is given its time after all its children, so that it holds them. */
static void draw_tree(uint64_t *seed, struct span spans[MOST_SPANS], int parents[MOST_SPANS])
{
    for (int i = 0; i < MOST_SPANS; i++) {
        parents[i] = i - 1;
        while (parents[i] >= 0 && random_below(seed, 2))
            parents[i] = parents[parents[i]];
        spans[i] = (struct span){.event = EVENT_INSTANTIATE_CLASS,
                                 .key = 1 + (uint32_t)random_below(seed, KEYS),
                                 .depth = parents[i] < 0 ? 0 : spans[parents[i]].depth + 1};
    }
    for (int i = MOST_SPANS; i-- > 0;) {
        spans[i].duration_us += random_number(seed, 30);
        if (parents[i] >= 0)
            spans[parents[i]].duration_us += spans[i].duration_us;
    }
}

/* The definitions, word for word. */
static void add_by_definition(const struct span *spans, const int *parents, const uint32_t *groups,
                              struct figures rows[KEYS + 1])
{
    bool is_seen[KEYS + 1] = {0};
    for (int i = 0; i < MOST_SPANS; i++) {
        const uint32_t row = groups[spans[i].key];
        int outer = parents[i];
        while (outer >= 0 && groups[spans[outer].key] != row)
            outer = parents[outer];
        rows[row].total_us += outer < 0 ? spans[i].duration_us : 0;
        rows[row].self_us += spans[i].duration_us;
        if (parents[i] >= 0)
            rows[groups[spans[parents[i]].key]].self_us -= spans[i].duration_us;
        rows[row].count++;
        rows[row].units += !is_seen[row];
        is_seen[row] = true;
    }
}

START_TEST(the_fold_follows_the_definitions_and_subtracts_what_it_added)
{
    static const uint32_t groups[KEYS + 1] = {0, 1, 2, 2, 3, 3, 3};
    uint64_t seed = 3;
    struct tally tally = {.span_kind = SPAN_TEMPLATE, .last_key = KEYS, .groups = groups};
    struct figures expected[KEYS + 1] = {0};
    for (int round = 0; round < ROUNDS; round++) {
        struct span spans[MOST_SPANS];
        int parents[MOST_SPANS];
        draw_tree(&seed, spans, parents);
        const struct slice value = pack_all(SPAN_TEMPLATE, spans, MOST_SPANS);
        ck_assert(tally_add(&tally, &(struct compile){0}, value, 1));
        if (random_below(&seed, 3))
            add_by_definition(spans, parents, groups, expected);
        else
            ck_assert(tally_add(&tally, &(struct compile){0}, value, -1));
        for (uint32_t key = 0; key <= KEYS; key++) {
            const struct figures row = tally_row(&tally, key);
            ck_assert(row.total_us == expected[key].total_us && row.self_us == expected[key].self_us &&
                      row.count == expected[key].count && row.units == expected[key].units);
        }
    }
    tally_release(&tally);
}
END_TEST

START_TEST(a_value_that_cannot_be_right_is_damage)
{
    const struct span unknown_name = {.duration_us = 1, .event = 1, .key = KEYS + 1};
    const struct slice values[] = {pack_all(SPAN_TEMPLATE, &unknown_name, 1), slice_of("\x02\xff\xff"),
                                   slice_of("\x01\x01")};
    struct tally tally = {.span_kind = SPAN_TEMPLATE, .last_key = KEYS};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        ck_assert(!tally_add(&tally, &(struct compile){0}, values[i], 1));
    tally_release(&tally);
}
END_TEST

SUITE("pack", any_spans_come_back_as_they_were_packed, any_records_come_back_as_they_were_packed,
      the_fold_follows_the_definitions_and_subtracts_what_it_added, a_value_that_cannot_be_right_is_damage)
