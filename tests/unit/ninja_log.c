#include "support/suite.h"

#include "formats/ninja/ninja_log.h"

#include <inttypes.h>

#define EPOCH_MS INT64_C(1798876929000)

static struct ninja_log ninja;
static struct ninja_graph graph;
static struct error err;
static const char *log_text;

/* The outputs by start, with a bar between runs. */
static const char *outline(void)
{
    const char *text = "";
    for (size_t run = 0; run < ninja.runs.count; run++) {
        const struct ninja_step *steps = ninja.steps.items + ninja.runs.items[run].first_step;
        for (size_t i = 0; i < ninja.runs.items[run].step_count; i++)
            text = arena_format(&scratch, "%s%s%s", text, i ? " " : run ? " | " : "", steps[i].output);
    }
    return text;
}

static const char *outline_of_fixture(const char *name)
{
    ck_assert_msg(ninja_log_read(&ninja, fixture_path(name), &err), "%s", err.message);
    return outline();
}

struct row {
    int64_t start_ms, end_ms, mtime_ms;
    const char *output;
};

#define OUTLINE_OF(version, ...) (parse_rows(version, (const struct row[]){__VA_ARGS__, {0}}), outline())
static void parse_rows(int version, const struct row *rows)
{
    struct buffer text = {0};
    buffer_format(&text, "# ninja log v%d\n", version);
    for (; rows->output; rows++)
        buffer_format(&text, "%" PRId64 "\t%" PRId64 "\t%" PRId64 "\t%s\t%" PRIx64 "\n", rows->start_ms,
                      rows->end_ms, (EPOCH_MS + rows->mtime_ms) * 1000000, rows->output,
                      digest_text(rows->output).low);
    log_text = arena_string(&scratch, buffer_text(&text));
    ck_assert(ninja_log_parse_with(&ninja, buffer_text(&text), &graph, &err));
    free(text.items);
}

START_TEST(every_version_shows_its_two_runs)
{
    static const char *const logs[] = {"ninja/v5-two-runs.log", "ninja/v6-two-runs.log",
                                       "ninja/v7-two-runs.log"};
    for (size_t i = 0; i < COUNT_OF(logs); i++) {
        ck_assert_str_eq(outline_of_fixture(logs[i]), "obj/a.c.o obj/b.c.o gen.h stamp | obj/a.c.o stamp");
        ck_assert_ptr_eq(ninja_log_find(&ninja, "gen.c"), ninja_log_find(&ninja, "gen.h"));
        ck_assert_uint_eq(ninja_log_find(&ninja, "obj/a.c.o")->run, 1);
        ck_assert_ptr_null(ninja_log_find(&ninja, "a.c.o"));
    }
    ck_assert_int_eq(ninja.runs.items[0].length_us, 464000);
    ck_assert_int_eq(ninja.runs.items[0].began_us / 1000, 1798876933932);
}
END_TEST

START_TEST(rewritten_log_gives_back_its_runs)
{
    ck_assert(text_ends(outline_of_fixture("ninja/v5-after-cmake-rerun.log"),
                        "up.cpp.o sub/libone.a | build.ninja"));
    ck_assert_uint_eq(ninja.runs.count, 2);
}
END_TEST

START_TEST(new_run_need_not_begin_with_a_lower_time)
{
    ck_assert_str_eq(OUTLINE_OF(5, {0, 50, 48, "a"}, {0, 9000, 9950, "b"}), "a | b");
    ck_assert_str_eq(OUTLINE_OF(7, {0, 50, 0, "a"}, {0, 9000, 1000, "b"}), "a | b");
    ck_assert_str_eq(OUTLINE_OF(7, {0, 50, 0, "a"}, {0, 50, 55, "b"}), "a | b");
    ck_assert_str_eq(OUTLINE_OF(7, {0, 2, 0, "a"}, {0, 2, 4, "a"}), "a | a");
}
END_TEST

START_TEST(restat_edges_stay_in_their_run)
{
    ck_assert_str_eq(OUTLINE_OF(5, {0, 50, 50, "a"}, {50, 60, -9000, "old"}, {60, 70, -EPOCH_MS, "none"},
                                {70, 90, 90, "b"}),
                     "a old none b");
    ck_assert_str_eq(OUTLINE_OF(5, {0, 50, 50, "a"}, {0, 10, -9000, "old"}, {10, 70, 5070, "b"}),
                     "a | old b");
    ck_assert_int_eq(ninja.runs.items[1].began_us, (EPOCH_MS + 5000) * 1000);
    ck_assert_str_eq(
        OUTLINE_OF(6, {0, 50, 0, "a"}, {1, 900, 500, "gen"}, {900, 950, 900, "b"}, {950, 5000, 4990, "link"}),
        "a gen b link");
}
END_TEST

START_TEST(wall_time_is_shared_evenly)
{
    ck_assert_str_eq(
        OUTLINE_OF(7, {20, 60, 20, "b"}, {60, 60, 60, "c"}, {0, 100, 0, "a"}, {110, 120, 110, "d"}),
        "a b c d");
    static const int64_t expected_us[] = {80000, 20000, 0, 10000};
    for (size_t i = 0; i < COUNT_OF(expected_us); i++)
        ck_assert_int_eq(ninja.steps.items[i].wall_us, expected_us[i]);
}
END_TEST

enum { RUNS = 4, STEPS = 40 };

static int compare_ends(const void *left, const void *right)
{
    return compare_i64(((const struct row *)left)->end_ms, ((const struct row *)right)->end_ms);
}

/* Runs on four cores, back to back or a second apart. Outputs are named after their run. */
static void simulate(struct row *rows, bool mtime_is_start, uint64_t *seed)
{
    int64_t began_ms = 0;
    for (int run = 0; run < RUNS; run++, rows += STEPS) {
        int64_t free_ms[4] = {0};
        for (int i = 0; i < STEPS; i++) {
            const int64_t start_ms = free_ms[i % 4];
            const int64_t duration_ms = 50 + (int64_t)random_below(seed, 3000);
            const int64_t end_ms = free_ms[i % 4] += duration_ms;
            const int64_t mtime_ms = mtime_is_start ? start_ms - (int64_t)random_below(seed, 4)
                                                    : end_ms - (int64_t)random_below(seed, duration_ms / 20);
            rows[i] =
                (struct row){start_ms, end_ms, began_ms + mtime_ms, arena_format(&scratch, "%d-%d", run, i)};
        }
        memory_sort(rows, STEPS, sizeof *rows, compare_ends);
        began_ms += rows[STEPS - 1].end_ms + (random_below(seed, 2) ? 5 : 1000);
    }
}

static void shuffle(struct row *rows, size_t count, uint64_t *seed)
{
    for (size_t i = 0; i < count; i++) {
        const size_t other = random_below(seed, i + 1);
        const struct row row = rows[i];
        rows[i] = rows[other];
        rows[other] = row;
    }
}

static void assert_runs_are_recovered(int version, const struct row *rows)
{
    parse_rows(version, rows);
    ck_assert_uint_eq(ninja.runs.count, RUNS);
    ck_assert_uint_eq(ninja.steps.count, (size_t)RUNS * STEPS);
    for (size_t i = 0; i < ninja.steps.count; i++)
        ck_assert(ninja.steps.items[i].run == (uint32_t)(*ninja.steps.items[i].output - '0'));
}

START_TEST(random_runs_are_recovered_appended_compacted_or_restated)
{
    for (uint64_t round = 0; round < 200; round++) {
        uint64_t seed = round;
        struct row rows[RUNS * STEPS + 1] = {{0}};
        const bool mtime_is_start = round % 2;
        simulate(rows, mtime_is_start, &seed);
        assert_runs_are_recovered(mtime_is_start ? 7 : 5, rows);
        const size_t compacted = (size_t)STEPS * (1 + random_below(&seed, RUNS));
        shuffle(rows, compacted, &seed);
        assert_runs_are_recovered(mtime_is_start ? 7 : 5, rows);
        if (!mtime_is_start && compacted == (size_t)RUNS * STEPS)
            assert_runs_are_recovered(7, rows);
    }
}
END_TEST

/* The file grows by random amounts, which end in the middle of a run or of a line. */
START_TEST(a_log_that_is_followed_equals_one_that_is_read_whole)
{
    for (uint64_t round = 0; round < 40; round++) {
        uint64_t seed = round;
        struct row rows[RUNS * STEPS + 1] = {{0}};
        simulate(rows, round % 2, &seed);
        parse_rows(round % 2 ? 7 : 5, rows);
        struct ninja_log followed = {0};
        struct ninja_log_position position = {0};
        for (size_t length = 0; length < strlen(log_text);) {
            length += 1 + random_below(&seed, round < 4 ? 30 : 3000);
            write_bytes("log", log_text, strnlen(log_text, length));
            ck_assert(ninja_log_update(&followed, "log", &position, &err));
        }
        ck_assert_uint_eq(followed.runs.count, RUNS);
        for (const struct row *row = rows; row->output; row++) {
            const struct ninja_step *whole = ninja_log_find(&ninja, row->output);
            const struct ninja_step *step = ninja_log_find(&followed, row->output);
            ck_assert_str_eq(step->output, row->output);
            ck_assert(step->run == whole->run && step->wall_us == whole->wall_us);
            ck_assert_uint_eq(followed.runs.items[step->run].first_step,
                              ninja.runs.items[step->run].first_step);
        }
        ninja_log_release(&followed);
    }
}
END_TEST

START_TEST(a_restat_edge_may_end_long_after_it_wrote_its_output)
{
    ck_assert_str_eq(OUTLINE_OF(6, {0, 50, 0, "t.o"}, {50, 90, 50, "tool"}, {90, 4240, 4090, "gen.h"}),
                     "t.o tool gen.h");
    ck_assert_str_eq(OUTLINE_OF(6, {0, 50, 0, "t.o"}, {50, 4240, 4090, "gen.h"}, {4240, 6000, 5000, "gen.c"},
                                {6000, 6500, 6000, "m.o"}),
                     "t.o gen.h gen.c m.o");
    ck_assert_str_eq(OUTLINE_OF(6, {20, 50, 20, "t.o"}, {20, 4000, 1020, "m.o"}), "t.o | m.o");
}
END_TEST

static const char *const few_outputs[] = {"a.o", "b.o", "gen.h", "c.o", "d.o", "app"};
enum { FEW = COUNT_OF(few_outputs), GENERATED = 2 };

/* What compaction leaves of a full build and up to three small ones: each output's last line, and its run.
 * The generator is a restat edge, which from version 6 on has the time of its write. */
static void simulate_small(struct row *rows, int *runs, int version, uint64_t *seed)
{
    const size_t cores = 1 + random_below(seed, 3);
    const int run_count = 1 + (int)random_below(seed, 4);
    int64_t began_ms = 0;
    for (int run = 0; run < run_count; run++) {
        int64_t free_ms[] = {2, 2, 2};
        for (size_t i = 0; i < FEW; i++) {
            if (run && random_below(seed, 3))
                continue;
            const int64_t start_ms = free_ms[i % cores];
            const int64_t duration_ms = 20 + (int64_t)random_below(seed, 900);
            const int64_t end_ms = free_ms[i % cores] += duration_ms;
            const int64_t mtime_ms = version == 5     ? end_ms - (int64_t)random_below(seed, 10)
                                     : i == GENERATED ? start_ms + (int64_t)random_below(seed, duration_ms)
                                                      : start_ms - (int64_t)random_below(seed, 4);
            rows[i] = (struct row){start_ms, end_ms, began_ms + mtime_ms, few_outputs[i]};
            runs[i] = run;
        }
        began_ms += max_i64(free_ms[0], max_i64(free_ms[1], free_ms[2])) + 100;
        began_ms += (int64_t)random_below(seed, 2000);
    }
}

static void assert_same_runs(const int *runs, uint64_t round)
{
    for (size_t i = 0; i < FEW; i++)
        for (size_t j = 0; j < i; j++)
            ck_assert_msg(compare_i64(runs[i], runs[j]) ==
                              compare_i64(ninja_log_find(&ninja, few_outputs[i])->run,
                                          ninja_log_find(&ninja, few_outputs[j])->run),
                          "seed %" PRIu64 ": %s from\n%s", round, outline(), log_text);
}

/* In version 5 nothing but its place in the log dates a restat edge, so there the generator is a link. */
static void read_small_graph(int version)
{
    write_text("build.ninja", arena_format(&scratch,
                                           "build a.o: cc\nbuild b.o: cc\nbuild c.o: cc\nbuild d.o: cc\n"
                                           "build app: link\nbuild gen.h: %s\n",
                                           version == 5 ? "link" : "gen\n  restat = 1"));
    ninja_graph_release(&graph);
    ck_assert(ninja_graph_read(&graph, ".", &err));
}

START_TEST(the_order_of_a_compacted_log_does_not_matter)
{
    for (uint64_t round = 0; round < 300; round++) {
        uint64_t seed = round;
        const int version = 5 + (int)(round / 100);
        if (round % 100 == 0)
            read_small_graph(version);
        struct row rows[FEW + 1] = {{0}};
        int runs[FEW] = {0};
        simulate_small(rows, runs, version, &seed);
        for (int i = 0; i < 20; i++) {
            shuffle(rows, FEW, &seed);
            parse_rows(version, rows);
            assert_same_runs(runs, round);
        }
    }
    ninja_graph_release(&graph);
}
END_TEST

START_TEST(an_old_run_between_the_lines_of_a_new_one_is_found_without_the_graph)
{
    ck_assert_str_eq(OUTLINE_OF(5, {0, 30, 2030, "s1.o"}, {100, 200, 200, "s2.o"}, {200, 300, 300, "s3.o"},
                                {30, 60, 2060, "lib.a"}),
                     "s2.o s3.o | s1.o lib.a");
}
END_TEST

START_TEST(reading_on_takes_the_new_lines_or_all_of_a_replaced_log)
{
#define HEADER "# ninja log v6\n"
#define FIRST "0\t5\t1000000000\ta\t1\n"
#define SECOND "0\t5\t2000000000\tb\t2\n"
    static const char *const stages[][2] = {{HEADER FIRST "0\t5", "a"},
                                            {HEADER FIRST SECOND, "b"},
                                            {HEADER FIRST SECOND, ""},
                                            {HEADER SECOND FIRST, "a | b"}};
    struct ninja_log_position position = {0};
    for (size_t i = 0; i < COUNT_OF(stages); i++) {
        write_text("log", stages[i][0]);
        ck_assert(ninja_log_read_on(&ninja, "log", &graph, &position, &err));
        ck_assert_str_eq(outline(), stages[i][1]);
    }
}
END_TEST

START_TEST(bom_crlf_and_broken_lines_do_no_harm)
{
    char text[] = "\xEF\xBB\xBF# ninja log v5\r\n0\t5\t9000000\tcaf\u00E9 "
                  "x.o\tab\r\n7\t3\t1\tbackwards\tab\r\n1\t2\r\n\r\n5\t9\t9\tcut\tab";
    ck_assert(ninja_log_parse(&ninja, text, &err));
    ck_assert_str_eq(outline(), "caf\u00E9 x.o");
}
END_TEST

START_TEST(other_files_are_refused_with_the_cause)
{
    ck_assert(!ninja_log_read(&ninja, "absent", &err) && err.code == ERROR_MISSING);
    ck_assert(!ninja_log_parse(&ninja, arena_string(&scratch, "# ninja log v8\n"), &err));
    ck_assert_contains(err.message, "version 8");
    ck_assert(!ninja_log_parse(&ninja, arena_string(&scratch, "hello\n"), &err) &&
              err.code == ERROR_BAD_INPUT);
    ck_assert(ninja_log_parse(&ninja, arena_string(&scratch, ""), &err) && ninja.runs.count == 0);
}
END_TEST

SUITE("ninja log", every_version_shows_its_two_runs, rewritten_log_gives_back_its_runs,
      new_run_need_not_begin_with_a_lower_time, restat_edges_stay_in_their_run, wall_time_is_shared_evenly,
      random_runs_are_recovered_appended_compacted_or_restated, bom_crlf_and_broken_lines_do_no_harm,
      a_restat_edge_may_end_long_after_it_wrote_its_output, the_order_of_a_compacted_log_does_not_matter,
      an_old_run_between_the_lines_of_a_new_one_is_found_without_the_graph,
      a_log_that_is_followed_equals_one_that_is_read_whole, other_files_are_refused_with_the_cause,
      reading_on_takes_the_new_lines_or_all_of_a_replaced_log)
