#include "analysis/diff/comparison.h"
#include "analysis/diff/matching.h"
#include "analysis/diff/verdict.h"
#include "support/suite.h"

enum { MS = 1000 };
enum { SOURCE = 1, COMMON_H, REGEX, NESTED };

static const char *const paths[] = {"", "a.cpp", "common.h", "/usr/regex", "/usr/nested.h"};
static struct state_entry entries[SIDE_COUNT];
static struct pair pair;
static struct comparison comparison = {.arena = &scratch};

static struct pair_name named(uint32_t number)
{
    return (struct pair_name){number, number, paths[number]};
}

static void add_header(enum side side, uint32_t file, int64_t time_us, uint32_t depth)
{
    pair_add_header(&pair, side, named(file), (struct span){.duration_us = time_us, .depth = depth});
}

/* An edited source that includes common.h, which takes 100 ms on the old side and `common_us` on the new. */
static void begin_unit(int64_t new_total_us, int64_t common_us, enum work work, int64_t new_events)
{
    const int64_t totals_us[] = {200 * MS, new_total_us};
    pair_begin(&pair, &entries[OLD], &entries[NEW]);
    pair.source_path = "a.cpp";
    for (int side = NEW; side >= OLD; side--) {
        entries[side] = (struct state_entry){
            .name = "a.cpp",
            .compile = {.total_us = totals_us[side], .frontend_us = totals_us[side], .inputs = 1}};
        pair_add_event(&pair, side, named(1), work, side == NEW ? new_events : 1000);
        pair_add_input(&pair, side, named(SOURCE), (struct input_version){10 + side, 10 + side, 20}, true);
        pair_add_input(&pair, side, named(COMMON_H), (struct input_version){20, 20, 500}, false);
        add_header(side, COMMON_H, side == NEW ? common_us : 100 * MS, 0);
    }
}

static void end_unit(void)
{
    struct changes changes = changes_find(&pair);
    struct causes causes = {0};
    changes_add_inputs(&changes);
    if (comparison_add_pair(&comparison, &changes)) {
        comparison_find_causes(&comparison, &changes, &causes, &scratch);
        comparison_add_causes(&comparison, &causes);
    }
    free(causes.items);
    free(causes.templates.items);
}

static const struct cause *finish(void)
{
    comparison_sum(&comparison);
    for (size_t i = 0; i < comparison.causes.templates.count; i++)
        comparison.causes.templates.items[i].template_name = "Big<$>";
    comparison_finish(&comparison);
    return comparison.causes.items;
}

START_TEST(the_same_work_under_load_is_no_change)
{
    begin_unit(600 * MS, 300 * MS, WORK_PARSING, 1000);
    end_unit();
    ck_assert_ptr_null(finish());
    ck_assert_int_eq(comparison.recompiled, 1);
    ck_assert_int_eq(comparison.changed.count, 0);
}
END_TEST

START_TEST(a_new_include_costs_its_whole_tree_at_the_old_load)
{
    begin_unit(1000 * MS, 200 * MS, WORK_PARSING, 3000);
    pair_add_input(&pair, NEW, named(REGEX), (struct input_version){30, 30, 1}, false);
    pair_add_input(&pair, NEW, named(NESTED), (struct input_version){40, 40, 1}, false);
    add_header(NEW, REGEX, 600 * MS, 0);
    add_header(NEW, NESTED, 400 * MS, 1);
    end_unit();
    const struct cause *cause = finish();
    ck_assert_int_eq(comparison.causes.count, 1);
    ck_assert_int_eq(cause->kind, CAUSE_INCLUDE_ADDED);
    ck_assert_str_eq(cause->name, "/usr/regex");
    ck_assert_str_eq(cause->via, "a.cpp");
    ck_assert_int_eq(cause->delta_us, 300 * MS);
}
END_TEST

/* The instantiation is too short to prove itself, and one more event cannot explain its time. */
static const struct cause *instantiate_in_units(int units)
{
    for (int i = 0; i < units; i++) {
        begin_unit(205 * MS, 100 * MS, WORK_INSTANTIATING, 1001);
        pair_add_instantiation(&pair, NEW, named(1), (struct span){150 * MS, .duration_us = 5 * MS});
        end_unit();
    }
    return finish();
}

START_TEST(a_short_instantiation_in_one_unit_counts_only_as_far_as_is_plausible)
{
    ck_assert_int_eq(instantiate_in_units(1)->delta_us, 1600);
}
END_TEST

START_TEST(a_short_instantiation_in_every_unit_counts_in_full)
{
    const struct cause *cause = instantiate_in_units(3);
    ck_assert_int_eq(cause->kind, CAUSE_INSTANTIATION);
    ck_assert_str_eq(cause->name, "Big<$>");
    ck_assert_int_eq(cause->units, 3);
    ck_assert_int_eq(cause->delta_us, 15 * MS);
}
END_TEST

START_TEST(other_flags_take_the_whole_change)
{
    begin_unit(500 * MS, 100 * MS, WORK_BACK_END, 1000);
    pair_add_event(&pair, NEW, named(2), WORK_BACK_END, 5000);
    pair.toolchains[OLD] = (struct toolchain){"clang-19", "/a/cc -g -O0", "/a/cc -g -O0"};
    pair.toolchains[NEW] = (struct toolchain){"clang++-19", "/b/cc -g -O2", "/b/cc -g -O2"};
    end_unit();
    const struct cause *cause = finish();
    ck_assert_int_eq(cause->kind, CAUSE_FLAGS);
    ck_assert_str_eq(cause->name, "-O2");
    ck_assert_str_eq(cause->via, "-O0");
    ck_assert_int_eq(comparison.delta_us, 300 * MS);
}
END_TEST

START_TEST(a_new_unit_is_corrected_by_the_load_of_the_others)
{
    begin_unit(400 * MS, 200 * MS, WORK_PARSING, 1000);
    end_unit();
    comparison_add_new_unit(&comparison, &(struct state_entry){.name = "b.cpp", .compile.total_us = 80 * MS},
                            NULL);
    comparison_add_removed_unit(&comparison,
                                &(struct state_entry){.name = "c.cpp", .compile.total_us = 50 * MS});
    const struct cause *causes = finish();
    ck_assert_int_eq(causes[0].kind, CAUSE_UNIT_REMOVED);
    ck_assert_int_eq(causes[1].delta_us, 40 * MS);
    ck_assert_int_eq(comparison.delta_us, -10 * MS);
}
END_TEST

START_TEST(a_lambda_that_moved_keeps_its_identity)
{
    char before[] = "f<(lambda at a.cpp:9:19)>";
    char after[] = "f<(lambda at a.cpp:12:3)>";
    char other[] = "f<(lambda at b.cpp:9:19)>";
    const uint64_t digest = pair_name_digest(SPAN_TEMPLATE, before).low;
    ck_assert(pair_name_digest(SPAN_TEMPLATE, after).low == digest);
    ck_assert(pair_name_digest(SPAN_TEMPLATE, other).low != digest);
}
END_TEST

#define UNIT(trace_path, source_path) {.trace = (trace_path), .source = (source_path), .compile.inputs = 1}

START_TEST(units_are_followed_through_moves_and_renames)
{
    struct state_entry old[] = {UNIT("x/a.json", "a.cpp"), UNIT("b.json", "b.cpp"), UNIT("c.json", "c.cpp"),
                                UNIT("d.json", "d.cpp")};
    struct state_entry new[] = {UNIT("y/a.json", "a.cpp"), UNIT("e.json", "e.cpp"), UNIT("f.json", "f.cpp")};
    struct state_entry failed = {.status = UNIT_FAILED, .trace = "d.json", .source = "d.cpp"};
    struct matching matching =
        matching_begin((struct diff_state){.units = {old, .count = 4}},
                       (struct diff_state){{new, .count = 3}, {&failed, .count = 1}}, &scratch);
    ck_assert(!matching_needs_work(&matching, NEW, 0));
    matching.matches[OLD][1].work = (struct work_summary){1, 1000};
    matching.matches[NEW][1].work = (struct work_summary){2, 1020};
    matching.matches[NEW][2].work = (struct work_summary){3, 9000};
    matching_finish(&matching);
    ck_assert_ptr_eq(matching.matches[NEW][0].other, &old[0]);
    ck_assert_ptr_eq(matching.matches[NEW][1].other, &old[1]);
    ck_assert(matching.added.count == 1 && matching.added.items[0].unit == &new[2]);
    ck_assert(matching.removed.count == 1 && matching.removed.items[0] == &old[2]);
    ck_assert_int_eq(matching.missing.count, 1);
}
END_TEST

START_TEST(a_change_counts_only_beyond_the_threshold)
{
    ck_assert_int_eq(verdict_usual_threshold_us(1000 * MS), 50 * MS);
    ck_assert_int_eq(verdict_threshold_us(1000 * MS, 10, 50 * MS), 100 * MS);
    ck_assert_int_eq(verdict_of(50, 50), VERDICT_UNCHANGED);
    ck_assert_int_eq(verdict_of(51, 50), VERDICT_REGRESSED);
    ck_assert_int_eq(verdict_of(-51, 50), VERDICT_IMPROVED);
}
END_TEST

SUITE("diff_model", the_same_work_under_load_is_no_change, a_new_include_costs_its_whole_tree_at_the_old_load,
      a_short_instantiation_in_one_unit_counts_only_as_far_as_is_plausible,
      a_short_instantiation_in_every_unit_counts_in_full, other_flags_take_the_whole_change,
      a_new_unit_is_corrected_by_the_load_of_the_others, a_lambda_that_moved_keeps_its_identity,
      units_are_followed_through_moves_and_renames, a_change_counts_only_beyond_the_threshold)
