/* The analyses of steps, on a build of two objects, a library and a program. */
#include "analysis/impact.h"
#include "analysis/memory_fit.h"
#include "analysis/schedule.h"
#include "support/suite.h"

enum { MS = 1000, BEGAN_US = 5000 * MS };
enum { A_O, B_O, LIBRARY, PROGRAM };

/* app needs b.o and lib.a, which needs a.o. A later run compiled b.o again. */
static const struct step_run runs[] = {{BEGAN_US, 1000 * MS, 0, 4, ""},
                                       {BEGAN_US + 9000 * MS, 1100 * MS, 4, 1, ""}};
static const struct step items[] = {{"a.o", STEP_COMPILE, 0, 600 * MS, 300 * MS, 0, A_O, 0},
                                    {"b.o", STEP_COMPILE, 0, 650 * MS, 325 * MS, 0, B_O, 1},
                                    {"lib.a", STEP_LINK, 600 * MS, 700 * MS, 75 * MS, 0, LIBRARY, NO_INDEX},
                                    {"app", STEP_LINK, 700 * MS, 1000 * MS, 300 * MS, 0, PROGRAM, NO_INDEX},
                                    {"b.o", STEP_COMPILE, 900 * MS, 1100 * MS, 200 * MS, 1, B_O, 1}};
static const struct step_node nodes[] = {{"a.o", "cc", STEP_COMPILE, 0, 0, 0, 1, 1},
                                         {"b.o", "cc", STEP_COMPILE, 1, 4, 1, 1, 1},
                                         {"lib.a", "ar", STEP_LINK, NO_INDEX, 2, 2, 1, 1},
                                         {"app", "link", STEP_LINK, NO_INDEX, 3, 3, 2, 2}};
static const uint32_t inputs[] = {NO_INDEX, NO_INDEX, A_O, B_O, LIBRARY};
static const struct steps steps = {runs, items, nodes, inputs, 2, 5, 4, 5};

static struct state_entry entries[] = {
    {.name = "a.c",
     .compile = {.build = 1, .began_us = BEGAN_US + 20 * MS, .total_us = 550 * MS, .peak_bytes = 60}},
    {.name = "b.c",
     .compile = {.build = 2, .began_us = BEGAN_US + 9910 * MS, .total_us = 150 * MS, .peak_bytes = 10}}};
static const struct state_entries units = {entries, 2, 2};
static const struct state_entries no_links = {0};

START_TEST(a_small_rebuild_does_not_hide_the_full_build)
{
    ck_assert_ptr_eq(timeline_busiest_run(&steps, &units), &runs[0]);
    ck_assert_ptr_eq(timeline_longest_run(&steps), &runs[1]);
    const struct timeline timeline = timeline_make(&steps, &runs[0], &units, &scratch);
    ck_assert_int_eq(timeline.work_us, 1650 * MS);
    ck_assert_int_eq(timeline.link_wall_us, 375 * MS);
    ck_assert_int_eq(timeline.slice_work_us[6], 150 * MS);
    ck_assert_int_eq(timeline.unexplained_us, 0);
    ck_assert_int_eq(timeline.other_compiles, 1);
    ck_assert_int_eq(timeline.later_build, 2);
    ck_assert_int_eq(timeline_make(&steps, &runs[1], &units, &scratch).unexplained_us, 900 * MS);
}
END_TEST

START_TEST(the_critical_path_is_the_longest_chain_and_not_the_longest_step)
{
    struct steps without_graph = steps;
    without_graph.node_count = 0;
    const struct steps *const both[] = {&steps, &without_graph};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        const struct timeline timeline = timeline_make(both[i], &runs[0], &units, &scratch);
        ck_assert(timeline.is_critical[0] && !timeline.is_critical[1]);
        ck_assert_int_eq(timeline.critical_us, 1000 * MS);
    }
}
END_TEST

START_TEST(steps_that_overlap_get_lanes_of_their_own)
{
    const struct schedule schedule =
        schedule_make(&(struct schedule_input){&steps, &runs[0], &units, &no_links, false}, &scratch);
    const struct placed_step *placed = schedule.run.items;
    ck_assert_uint_eq(schedule.run.lanes, 2);
    ck_assert(placed[0].lane == 0 && placed[1].lane == 1 && placed[2].lane == 0);
    ck_assert_ptr_eq(placed[0].entry, &entries[0]);
    ck_assert_int_eq(placed[0].compile_start_us, 20 * MS);
}
END_TEST

START_TEST(without_a_run_the_pauses_between_compiles_are_shortened)
{
    const struct schedule schedule =
        schedule_make(&(struct schedule_input){&steps, NULL, &units, &no_links, false}, &scratch);
    ck_assert_uint_eq(schedule.others.count, 2);
    ck_assert_int_eq(schedule.others.items[1].start_us, 1550 * MS);
}
END_TEST

START_TEST(an_edit_costs_its_dependents_and_each_link_once)
{
    enum { A_C = 1, B_C, SHARED_H, B_H };
    uint32_t files[2][3] = {{A_C, SHARED_H}, {B_C, SHARED_H, B_H}};
    struct impact impact;
    impact_open(&impact, &steps, &units, B_H);
    for (uint32_t unit; (unit = impact_next_unit(&impact)) != NO_INDEX;)
        impact_add_unit(&impact, &(struct ids){files[unit], 2 + unit, 3});
    ck_assert(!impact_has_dependents(&impact, A_C));
    ck_assert_int_eq(impact_of_file(&impact, B_H).total_us, (200 + 300) * MS);
    ck_assert_int_eq(impact_of_file(&impact, SHARED_H).compile_us, (600 + 200) * MS);
    ck_assert_int_eq(impact_of_file(&impact, SHARED_H).link_us, (100 + 300) * MS);
    impact_close(&impact);
}
END_TEST

START_TEST(the_heaviest_compiles_are_taken_to_run_together)
{
    ck_assert_int_eq(memory_fit_find(&units, &no_links, 65).parallel_steps, 1);
    ck_assert_int_eq(memory_fit_find(&units, &no_links, 100).parallel_steps, 5);
    ck_assert_int_eq(memory_fit_find(&no_links, &no_links, 100).parallel_steps, FIGURE_UNKNOWN);
}
END_TEST

SUITE("advice steps", a_small_rebuild_does_not_hide_the_full_build,
      the_critical_path_is_the_longest_chain_and_not_the_longest_step,
      steps_that_overlap_get_lanes_of_their_own, without_a_run_the_pauses_between_compiles_are_shortened,
      an_edit_costs_its_dependents_and_each_link_once, the_heaviest_compiles_are_taken_to_run_together)
