/* The include graph and the edits that come from it, on a project of four like units. */
#include "analysis/extern_templates.h"
#include "analysis/include_costs.h"
#include "analysis/include_savings.h"
#include "analysis/pch_plan.h"
#include "analysis/trial_sample.h"
#include "support/suite.h"

enum { MS = 1000, UNITS = 4 };
enum { MAIN = 1, UTIL, REGEX, VECTOR_H, OTHER_UTIL, FILES };

static const char *const keys[FILES] = {
    NULL,        "src/main.cpp", "include/util.h", "/usr/include/c++/12/regex", "/usr/include/c++/12/vector",
    "old/util.h"};

/* util.h takes 10 ms itself, <regex> 300 and <vector> 100. */
static const struct span spans[] = {{0, 410 * MS, EVENT_SOURCE, UTIL, 0},
                                    {1 * MS, 400 * MS, EVENT_SOURCE, REGEX, 1},
                                    {2 * MS, 100 * MS, EVENT_SOURCE, VECTOR_H, 2}};

struct project {
    struct include_graph graph;
    struct include_costs costs;
    struct directive_list lines[FILES];
};

/* Returns the directive. */
static uint32_t add_line(struct project *project, uint32_t file, const char *spelling, bool is_conditional)
{
    struct directive_list *list = &project->lines[file];
    const struct include_line line = {
        list->count + 1, false, is_conditional, slice_of(spelling), {spelling + 1, strlen(spelling) - 2}};
    directives_add_line(&project->graph.directives, list, file, &line);
    return directive_at(&project->graph.directives, *list, list->count - 1);
}

enum { MAIN_UTIL = 1, MAIN_VECTOR, UTIL_REGEX, REGEX_VECTOR };

static struct project make_project(void)
{
    struct project project = {.graph.directives = directives_begin(&scratch)};
    const char *listed[] = {"include", "old"};
    for (uint32_t file = MAIN; file < FILES; file++)
        directives_add_file(&project.graph.directives, file, keys[file]);
    search_path_use(&project.graph.search, 1, &(struct strings){listed, 2, 2});
    ck_assert_uint_eq(add_line(&project, MAIN, "\"util.h\"", false), MAIN_UTIL);
    ck_assert_uint_eq(add_line(&project, MAIN, "<vector>", false), MAIN_VECTOR);
    ck_assert_uint_eq(add_line(&project, UTIL, "<regex>", false), UTIL_REGEX);
    ck_assert_uint_eq(add_line(&project, REGEX, "<vector>", false), REGEX_VECTOR);
    return project;
}

static void feed(struct project *project)
{
    include_graph_clear(&project->graph);
    for (uint32_t file = MAIN; file < FILES; file++)
        include_graph_add_dependency(&project->graph, file, project->lines[file]);
    for (size_t i = 0; i < COUNT_OF(spans); i++)
        include_graph_add_span(&project->graph, &spans[i]);
}

static void learn(struct project *project, struct slice templates)
{
    for (int unit = 0; unit < UNITS; unit++) {
        feed(project);
        include_graph_learn(&project->graph);
        ck_assert(include_costs_learn(&project->costs, &project->graph, templates, 1));
    }
}

static struct include_graph *load(struct project *project, uint32_t unit)
{
    feed(project);
    include_graph_link(&project->graph);
    include_costs_price(&project->costs, &project->graph, unit);
    return &project->graph;
}

static void release(struct project *project)
{
    include_graph_release(&project->graph);
    include_costs_release(&project->costs);
}

/* Releases the project. */
static struct line_savings savings_of(struct project *project, struct slice templates,
                                      struct edit_list *edits)
{
    struct line_savings savings = {0};
    learn(project, templates);
    for (uint32_t unit = 0; unit < UNITS; unit++)
        line_savings_add(&savings, load(project, unit));
    line_savings_propose(&savings, &project->graph.directives, 1, edits);
    release(project);
    arena_adopt(&scratch, savings.items);
    arena_adopt(&scratch, edits->items);
    return savings;
}

START_TEST(a_line_saves_only_what_no_other_line_includes)
{
    struct project project = make_project();
    struct edit_list edits = {0};
    const struct line_savings savings = savings_of(&project, (struct slice){0}, &edits);
    ck_assert_uint_eq(savings.items[MAIN_UTIL].header, UTIL);
    ck_assert_int_eq(savings.items[MAIN_UTIL].saving_us, UNITS * 310 * MS);
    ck_assert_int_eq(savings.items[MAIN_VECTOR].saving_us, 0);
    ck_assert_int_eq(savings.items[REGEX_VECTOR].readers, 0);
    ck_assert_uint_eq(edits.count, 2);
    ck_assert_str_eq(edits.items[1].include.key, "include/util.h");
    ck_assert_str_eq(edits.items[1].include.spelling, "<regex>");
    ck_assert_int_eq(edits.items[1].saving.us, UNITS * 300 * MS);
}
END_TEST

START_TEST(a_late_template_is_billed_to_the_outermost_header_of_the_same_units)
{
    struct project project = make_project();
    struct edit_list edits = {0};
    struct buffer packed = {0};
    struct pack_writer writer = pack_begin(SPAN_TEMPLATE, &packed);
    pack_span(&writer, &(struct span){500 * MS, 50 * MS, EVENT_INSTANTIATE_FUNCTION, 1, 0});
    const struct line_savings savings = savings_of(&project, pack_end(&writer), &edits);
    ck_assert_int_eq(savings.items[MAIN_UTIL].saving_us, UNITS * 360 * MS);
    ck_assert_int_eq(savings.items[UTIL_REGEX].saving_us, UNITS * 300 * MS);
    free(packed.items);
}
END_TEST

START_TEST(a_conditional_line_whose_header_is_no_dependency_was_skipped)
{
    struct project project = make_project();
    const uint32_t windows = add_line(&project, REGEX, "<windows.h>", true);
    learn(&project, (struct slice){0});
    ck_assert(project.graph.directives.all.items[windows].was_skipped);
    release(&project);
}
END_TEST

START_TEST(a_header_is_followed_back_to_the_lines_of_the_project)
{
    struct project project = make_project();
    struct including_lines lines = {0};
    learn(&project, (struct slice){0});
    including_lines_add(&lines, load(&project, 0), VECTOR_H);
    ck_assert(lines.items[MAIN_VECTOR].units == 1 && lines.items[UTIL_REGEX].units == 1);
    ck_assert(!lines.items[MAIN_UTIL].units && !lines.items[UTIL_REGEX].only_way);
    including_lines_add(&lines, load(&project, 1), REGEX);
    ck_assert_int_eq(lines.items[UTIL_REGEX].only_way, 1);
    free(lines.items);
    release(&project);
}
END_TEST

/* For one CMake target with all the units. With `configures`, util.h first defines a macro that <regex>
 * tests. */
static struct edit plan_pch(bool configures)
{
    static struct state_entry entries[UNITS];
    static struct target target;
    const int64_t times_us[UNITS] = {500 * MS, 500 * MS, 500 * MS, 500 * MS};
    uint32_t positions[UNITS] = {0, 1, 2, 3};
    struct macro_mention mention = {0, 0, true};
    bool is_feature_test = false;
    struct outline files[FILES] = {[UTIL] = {.mentions = {&mention, configures, 1}},
                                   [REGEX] = {.is_stable = true, .mentions = {&mention, 1, 1}},
                                   [VECTOR_H] = {.is_stable = true}};
    const struct outlines outlines = {{files, FILES, FILES}, .is_feature_test = {&is_feature_test, 1, 1}};
    struct edit_list edits = {0};
    struct project project = make_project();
    struct pch_plan plan = {&(struct state_entries){entries, UNITS, UNITS}, times_us, &outlines, &edits,
                            .arena = &scratch};
    target = (struct target){"shop", SYSTEM_CMAKE, 1, .units = {positions, UNITS, UNITS}};
    learn(&project, (struct slice){0});
    pch_plan_begin(&plan, &(struct targets){&target, 1, 1});
    for (uint32_t unit; (unit = pch_plan_next_unit(&plan)) != NO_INDEX;)
        pch_plan_add_unit(&plan, load(&project, unit));
    pch_plan_release(&plan);
    release(&project);
    target.units = (struct ids){0};
    ck_assert_uint_eq(edits.count, 1);
    return *(struct edit *)arena_adopt(&scratch, edits.items);
}

START_TEST(a_precompiled_header_lists_the_stable_headers_that_cover_the_rest)
{
    const struct edit edit = plan_pch(false);
    ck_assert_str_eq(edit.pch.target->name, "shop");
    ck_assert_uint_eq(edit.pch.headers.count, 1);
    ck_assert_str_eq(edit.pch.headers.items[0], "regex");
    /* 97% of four parses, less 140% of one and 40 ms to build it. */
    ck_assert_int_eq(edit.saving.us, (1552 - 560 - 40) * MS);
    ck_assert_int_eq(edit.saving.units, UNITS);
}
END_TEST

START_TEST(a_header_that_the_project_configures_is_not_precompiled)
{
    struct edit edit = plan_pch(true);
    ck_assert_uint_eq(edit.pch.headers.count, 1);
    ck_assert_str_eq(edit.pch.headers.items[0], "vector");
}
END_TEST

START_TEST(an_extern_template_saves_all_instantiations_but_one)
{
    struct rank_row classes[] = {{.name = "Table<Row<int>>", .figures = {.total_us = 600, .units = 4}},
                                 {.name = "std::vector<Row>", .figures = {.total_us = 900, .units = 4}},
                                 {.name = "Table<int>", .figures = {.total_us = 900, .units = 2}}};
    struct rank_row code = {.name = "Table<Row<int> >", .figures.total_us = 200};
    struct edit_list edits = {0};
    extern_templates_propose(&(struct ranking){.rows = {classes, 3, 3}},
                             &(struct ranking){.rows = {&code, 1, 1}}, &(struct outlines){0}, &edits);
    ck_assert_uint_eq(edits.count, 1);
    ck_assert_int_eq(edits.items[0].saving.most_us, 600);
    ck_assert_int_eq(edits.items[0].saving.us, 100);
    free(edits.items);
}
END_TEST

START_TEST(the_best_edits_are_kept_with_few_of_each_unsure_kind)
{
    struct edit edits[] = {
        {EDIT_INCLUDE, {.us = 50}, .include = {.key = "a.h"}},
        {EDIT_EXTERN_TEMPLATE, {.us = 5, .most_us = 30}, .extern_template = {.name = "A<B>"}},
        {EDIT_INCLUDE, {.us = 70}, .include = {.key = "b.h"}},
        {EDIT_PCH, .saving = {.us = 9}}};
    struct edit_list list = {edits, 4, 4};
    edit_list_keep_best(&list, (struct edit_limits){.least_us = 10, .most = 10, .most_unsure = 1});
    ck_assert_uint_eq(list.count, 2);
    ck_assert_str_eq(edits[0].include.key, "b.h");
    ck_assert(edits[1].kind == EDIT_EXTERN_TEMPLATE);
}
END_TEST

START_TEST(a_weighted_sample_adds_up_to_the_whole_prediction)
{
    const struct state_entry entry = {.name = "a.cpp"};
    struct trial_unit units[12];
    for (int64_t i = 0; i < 12; i++)
        units[i] = (struct trial_unit){&entry, i < 8 ? 100 + i : 0, .loses_header = i < 8};
    trial_choose_sample(&(struct trial_units){units, 12, 12}, 4);
    double saving_us = 0;
    int sampled[2] = {0};
    for (size_t i = 0; i < 12; i++) {
        sampled[units[i].loses_header] += units[i].is_sampled;
        saving_us += units[i].is_sampled ? units[i].weight * (double)units[i].saving_us : 0;
    }
    ck_assert(sampled[true] == 3 && sampled[false] == 1);
    ck_assert_double_eq_tol(saving_us, 828, 0.01);
}
END_TEST

SUITE("advice savings", a_line_saves_only_what_no_other_line_includes,
      a_late_template_is_billed_to_the_outermost_header_of_the_same_units,
      a_conditional_line_whose_header_is_no_dependency_was_skipped,
      a_header_is_followed_back_to_the_lines_of_the_project,
      a_precompiled_header_lists_the_stable_headers_that_cover_the_rest,
      a_header_that_the_project_configures_is_not_precompiled,
      an_extern_template_saves_all_instantiations_but_one,
      the_best_edits_are_kept_with_few_of_each_unsure_kind, a_weighted_sample_adds_up_to_the_whole_prediction)
