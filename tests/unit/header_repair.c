/* The repair of swapped header spans, on literal include graphs and spans. */
#include "analysis/repair/repair.h"
#include "support/suite.h"

#include <inttypes.h>

enum { MAIN = 1, A, B, C, D, SYSTEM, FILES };

static const char *const keys[FILES] = {NULL, "main.cpp", "a.h", "b.h", "c.h", "d.h", "/usr/include/s.h"};

struct source {
    int64_t code_lines;   /* 0 for a file that cannot be read. */
    const char *includes; /* A letter for each; a capital for one inside an #if. */
    bool is_forced;
};

#define SPANS(...) ((const struct span[]){__VA_ARGS__, {0}})
#define SPAN(file, start_us, end_us, depth) {start_us, (end_us) - (start_us), EVENT_SOURCE, file, depth}

static struct header_spans copy_spans(const struct span *spans)
{
    struct header_spans copy = {0};
    for (; spans->key; spans++)
        VECTOR_PUSH(&copy, *spans);
    return copy;
}

static void add_file(struct include_graph *graph, uint32_t file, const struct source *source)
{
    struct directive_list list = {.is_known = source->code_lines > 0, .code_lines = source->code_lines};
    directives_add_file(&graph->directives, file, keys[file]);
    for (const char *letter = source->includes; letter && *letter; letter++) {
        const char *spelling = arena_format(&scratch, "\"%c.h\"", *letter | ' ');
        directives_add_line(
            &graph->directives, &list, file,
            &(struct include_line){
                list.count + 1, false, *letter < 'a', slice_of(spelling), {spelling + 1, strlen("a.h")}});
    }
    include_graph_add_dependency(graph, file, list);
    graph->nodes.items[file - MAIN].is_forced = source->is_forced;
}

/* The repaired spans in whole milliseconds, with a dot for each level of nesting. */
static const char *repaired(const struct source sources[FILES], const struct span *traced,
                            const struct nesting_evidence *evidence)
{
    struct include_graph graph = {.directives = directives_begin(&scratch)};
    struct header_spans spans = copy_spans(traced);
    struct buffer text = {0};
    for (uint32_t file = MAIN; file < FILES; file++)
        add_file(&graph, file, &sources[file]);
    include_graph_link(&graph);
    ck_assert(repair_header_spans(&graph, evidence, &spans));
    for (const struct span *span = spans.items; span < VECTOR_END(&spans); span++)
        buffer_format(&text, "%.*s%s %" PRId64 "-%" PRId64 "; ", (int)span->depth, "........",
                      keys[span->key], (span->start_us + 500) / 1000,
                      (span->start_us + span->duration_us + 500) / 1000);
    free(spans.items);
    include_graph_release(&graph);
    return arena_adopt(&scratch, buffer_text(&text));
}

START_TEST(a_swallowed_header_gets_its_time_back)
{
    const struct source sources[FILES] = {
        [MAIN] = {.code_lines = 3, .includes = "ab"}, [A] = {.code_lines = 1}, [B] = {.code_lines = 4000}};
    ck_assert_str_eq(repaired(sources, SPANS(SPAN(A, 1000, 41000, 0)), NULL), "b.h 1-41; ");
}
END_TEST

START_TEST(a_swallowed_header_and_the_one_before_share_by_size)
{
    const struct source sources[FILES] = {[MAIN] = {.code_lines = 4, .includes = "abc"},
                                          [A] = {.code_lines = 1000},
                                          [B] = {.code_lines = 3000},
                                          [C] = {.code_lines = 1000}};
    ck_assert_str_eq(repaired(sources, SPANS(SPAN(A, 0, 40000, 0), SPAN(C, 40020, 50000, 0)), NULL),
                     "a.h 0-10; b.h 10-40; c.h 40-50; ");
}
END_TEST

START_TEST(a_header_moves_to_the_file_that_includes_it)
{
    const struct source sources[FILES] = {[MAIN] = {.code_lines = 3, .includes = "ab"},
                                          [A] = {.code_lines = 2},
                                          [B] = {.code_lines = 1000, .includes = "cd"},
                                          [C] = {.code_lines = 1000},
                                          [D] = {.code_lines = 1000}};
    /* The first token after a.h is in c.h. So the span of b.h ends with c.h, and that of a.h with b.h. */
    ck_assert_str_eq(repaired(sources,
                              SPANS(SPAN(A, 0, 30000, 0), SPAN(B, 100, 10000, 1), SPAN(D, 10020, 20000, 1)),
                              NULL),
                     "b.h 0-30; .c.h 0-10; .d.h 10-20; ");
}
END_TEST

START_TEST(spans_that_are_right_stay_so)
{
    /* d.h is long, but all inside an #if that is off. */
    const struct source sources[FILES] = {[MAIN] = {.code_lines = 9, .includes = "adbc"},
                                          [A] = {.code_lines = 900, .includes = "B"},
                                          [B] = {.code_lines = 900},
                                          [C] = {.code_lines = 900},
                                          [D] = {.code_lines = 900}};
    ck_assert_str_eq(repaired(sources,
                              SPANS(SPAN(A, 0, 20000, 0), SPAN(B, 1000, 9000, 1), SPAN(C, 20300, 30000, 0)),
                              NULL),
                     "a.h 0-20; .b.h 1-9; c.h 20-30; ");
    ck_assert_str_eq(repaired(sources,
                              SPANS(SPAN(A, 0, 9000, 0), SPAN(B, 9300, 20000, 0), SPAN(C, 20020, 30000, 0)),
                              NULL),
                     "a.h 0-9; b.h 9-20; c.h 20-30; ");
}
END_TEST

START_TEST(a_short_header_may_be_slow)
{
    const struct source sources[FILES] = {
        [MAIN] = {.code_lines = 3, .includes = "ab"}, [A] = {.code_lines = 3}, [B] = {.code_lines = 20}};
    ck_assert_str_eq(repaired(sources, SPANS(SPAN(A, 0, 200000, 0)), NULL), "a.h 0-200; ");
}
END_TEST

START_TEST(forced_and_computed_includes_keep_their_places)
{
    const struct source sources[FILES] = {[MAIN] = {.code_lines = 3, .includes = "b"},
                                          [A] = {.code_lines = 1, .is_forced = true},
                                          [B] = {.code_lines = 2000},
                                          [C] = {.code_lines = 900}};
    ck_assert_str_eq(repaired(sources, SPANS(SPAN(A, 0, 30000, 0)), NULL), "b.h 0-30; ");
    /* No line leads to c.h. */
    ck_assert_str_eq(repaired(sources, SPANS(SPAN(B, 0, 30000, 0), SPAN(C, 1000, 9000, 1)), NULL),
                     "b.h 0-30; .c.h 1-9; ");
}
END_TEST

START_TEST(other_units_stand_in_for_lines_that_are_not_known)
{
    const struct source unread[FILES] = {0};
    const struct span *odd = SPANS(SPAN(A, 0, 30000, 0), SPAN(B, 2000, 29990, 1));
    const struct span *usual = SPANS(SPAN(A, 0, 2000, 0), SPAN(B, 2010, 30000, 0));
    struct nesting_evidence evidence = {0};
    for (int unit = 0; unit < 3; unit++) {
        struct header_spans spans = copy_spans(unit ? usual : odd);
        nesting_evidence_add(&evidence, &spans);
        free(spans.items);
        ck_assert_str_eq(repaired(unread, odd, &evidence),
                         unit < 2 ? "a.h 0-30; .b.h 2-30; " : "a.h 0-2; b.h 2-30; ");
    }
    ck_assert_str_eq(repaired(unread, SPANS(SPAN(SYSTEM, 0, 30000, 0), SPAN(C, 100, 29990, 1)), &evidence),
                     "c.h 0-30; ");
    nesting_evidence_release(&evidence);
}
END_TEST

START_TEST(any_graph_and_spans_give_a_tree_within_the_traced_time)
{
    for (uint64_t round = 1, seed = 1; round <= 2000; round++) {
        struct include_graph graph = {.directives = directives_begin(&scratch)};
        struct header_spans spans = {0};
        for (uint32_t file = MAIN; file < FILES; file++) {
            char includes[4] = {0};
            for (uint64_t i = random_below(&seed, sizeof includes); i-- > 0;)
                includes[i] = "abcdABCD"[random_below(&seed, 8)];
            add_file(&graph, file, &(struct source){(int64_t)random_below(&seed, 4) * 300, includes, false});
        }
        for (uint32_t i = 0, depth = 0; i < 6; i++, depth = (uint32_t)random_below(&seed, depth + 2))
            VECTOR_PUSH(&spans,
                        (struct span){(int64_t)i * 1000, (int64_t)random_below(&seed, 4000), EVENT_SOURCE,
                                      MAIN + (uint32_t)random_below(&seed, FILES - MAIN), depth});
        include_graph_link(&graph);
        ck_assert(repair_header_spans(&graph, NULL, &spans));
        int64_t ends_us[FILES * FILES] = {9000};
        for (size_t i = 0; i < spans.count; i++) {
            const struct span *span = &spans.items[i];
            ck_assert(span->depth <= (i ? span[-1].depth + 1 : 0) && span->duration_us >= 0);
            ends_us[span->depth + 1] = span->start_us + span->duration_us;
            ck_assert_int_le(ends_us[span->depth + 1], ends_us[span->depth]);
        }
        free(spans.items);
        include_graph_release(&graph);
    }
}
END_TEST

SUITE("header_repair", a_swallowed_header_gets_its_time_back,
      a_swallowed_header_and_the_one_before_share_by_size, a_header_moves_to_the_file_that_includes_it,
      spans_that_are_right_stay_so, a_short_header_may_be_slow,
      forced_and_computed_includes_keep_their_places, other_units_stand_in_for_lines_that_are_not_known,
      any_graph_and_spans_give_a_tree_within_the_traced_time)
