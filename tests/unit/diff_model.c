/* The model, on the real compiles that tests/fixtures/diff/record.py recorded on a busy machine. */
#include "analysis/diff/comparison.h"
#include "analysis/diff/verdict.h"
#include "ingest/parse/phases.h"
#include "model/events.h"
#include "support/suite.h"

#include <fcntl.h>
#include <unistd.h>

enum { MS = 1000 };

/* What is used of a recording. SAMPLED drops every third instantiation, and others on each side. */
enum input { WITH_CPU, WALL_ONLY, SAMPLED, UNTRACED, UNTRACED_WALL_ONLY };

static struct state_entry entries[SIDE_COUNT];
static struct trace traces[SIDE_COUNT];
static struct pair pair;
static struct map numbers;
static struct strings names; /* By number, less 1. */
static struct comparison comparison = {.arena = &scratch};

static struct pair_name named(const char *text)
{
    const size_t index = map_intern_index(&numbers, digest_text(text), names.count);
    if (index == names.count)
        VECTOR_PUSH(&names, arena_string(&scratch, text));
    return (struct pair_name){(uint32_t)index + 1, (uint32_t)index + 1, names.items[index]};
}

static void add_compile(enum side side, const char *name, enum input input)
{
    struct trace *trace = &traces[side];
    struct compile *compile = &entries[side].compile;
    struct error err;
    const int fd = open(fixture_path(arena_format(&scratch, "diff/%s.json", name)), O_RDONLY | O_CLOEXEC);
    ck_assert(fd >= 0 && trace_read(trace, fd, &err) && close(fd) == 0 && phases_from_totals(trace, compile));
    for (size_t i = 0; input < UNTRACED && i < trace->totals.count; i++) {
        const char *event = trace_text(trace, trace->totals.items[i].name);
        pair_add_event(&pair, side, named(event), pair_work_of_event(event), trace->totals.items[i].count,
                       trace->totals.items[i].duration_us);
    }
    char *rest = read_text(fixture_path(arena_format(&scratch, "diff/%s.txt", name)));
    char *line = text_next_line(&rest);
    const int64_t cpu_us = strtoll(line, &line, 10);
    compile->cpu_us = input == WALL_ONLY || input == UNTRACED_WALL_ONLY ? FIGURE_UNKNOWN : cpu_us;
    compile->inputs = 1;
    pair.toolchains[side] = (struct toolchain){"clang-19", line + 1, line + 1};
    for (uint32_t id = 1; (line = text_next_line(&rest)) && *line; id++) {
        const int64_t hash = strtoll(line, &line, 10);
        const int64_t lines = strtoll(line, &line, 10);
        pair_add_input(&pair, side, named(line + 1), (struct input_version){id, hash, lines}, id == 1);
    }
}

static void add_spans(enum side side, enum input input)
{
    const struct trace *trace = &traces[side];
    const struct trace_thread *thread = trace->threads.items;
    for (const struct trace_span *span = thread->sources.items; span < VECTOR_END(&thread->sources); span++)
        pair_add_header(&pair, side, named(trace_text(trace, span->detail)),
                        (struct span){span->start_us, span->duration_us, .depth = span->depth});
    for (size_t i = 0; i < thread->work.count; i++) {
        const struct trace_span *span = &thread->work.items[i];
        const struct pair_name name = named(trace_text(trace, span->detail));
        if (event_kind(trace_text(trace, span->name)) != EVENT_KIND_TEMPLATE)
            pair_add_function(&pair, side, name, span->duration_us);
        else if (!span->depth && (input != SAMPLED || i % 3 != side))
            pair_add_instantiation(&pair, side, name,
                                   (struct span){span->start_us, .duration_us = span->duration_us});
    }
}

static void add_pair(const char *old, const char *new, enum input input)
{
    pair_begin(&pair, &entries[OLD], &entries[NEW]);
    pair.source_path = "a.cpp";
    add_compile(NEW, new, input);
    add_compile(OLD, old, input);
    struct changes changes = changes_find(&pair);
    changes_add_inputs(&changes);
    if (!comparison_add_pair(&comparison, &changes))
        return;
    for (enum side side = OLD; changes.is_traced && side < SIDE_COUNT; side++)
        add_spans(side, input);
    struct parts parts = {0};
    comparison_split_pair(&comparison, &changes, &parts, &scratch);
    comparison_add_parts(&comparison, &parts);
    parts_release(&parts);
}

/* Returns the change in percent. */
static double compare(const char *old, const char *new, enum input input)
{
    comparison_release(&comparison);
    comparison = (struct comparison){.arena = &scratch};
    add_pair(old, new, input);
    comparison_test(&comparison);
    for (struct detail *detail = comparison.sums.details.items; detail < VECTOR_END(&comparison.sums.details);
         detail++) {
        const char *name = names.items[detail->id - 1];
        detail->name = arena_copy(&scratch, name, strcspn(name, "<"));
    }
    comparison_finish(&comparison);
    return 100.0 * (double)comparison.delta_us / (double)compile_cost_us(&entries[OLD].compile);
}

static double cpu_percent(const char *old, const char *new)
{
    compare(old, new, WITH_CPU);
    return 100.0 * (double)entries[NEW].compile.cpu_us / (double)entries[OLD].compile.cpu_us - 100;
}

static void assert_first_cause(enum cause_kind kind, const char *name, const char *file)
{
    ck_assert_int_gt(comparison.causes.count, 0);
    ck_assert_int_eq(comparison.causes.items[0].kind, kind);
    ck_assert_contains(comparison.causes.items[0].name, name);
    ck_assert_pstr_eq(comparison.causes.items[0].file, file);
}

START_TEST(load_and_harmless_edits_are_no_change)
{
    const char *const harmless[] = {"base", "comment-loaded", "declaration-loaded"};
    for (enum input input = WITH_CPU; input <= UNTRACED_WALL_ONLY; input++)
        for (size_t old = 0; old < COUNT_OF(harmless); old++)
            for (size_t new = 0; new < COUNT_OF(harmless); new ++)
                ck_assert_double_eq_tol(compare(harmless[old], harmless[new], input), 0,
                                        DEFAULT_THRESHOLD_PERCENT);
    ck_assert_int_eq(comparison.recompiled, 1);
}
END_TEST

/* The name must be right on wall time too, but on one unit only CPU time gives a close size. */
static void assert_found(const char *new, enum cause_kind kind, const char *name, const char *file)
{
    const double measured = cpu_percent("base", new);
    ck_assert_double_eq_tol(compare("base", new, WITH_CPU), measured, measured / 5);
    for (enum input input = WITH_CPU; input <= SAMPLED; input++) {
        ck_assert_double_gt(compare("base", new, input), measured / 3);
        assert_first_cause(kind, name, file);
        ck_assert_double_lt(compare(new, "base", input), 0);
    }
}

START_TEST(a_new_include_costs_all_that_it_brings_in)
{
    assert_found("regex-loaded", CAUSE_INCLUDE_ADDED, "/regex", "a.h");
    assert_first_cause(CAUSE_INCLUDE_REMOVED, "/regex", "a.h");
}
END_TEST

START_TEST(new_instantiations_name_their_template)
{
    assert_found("boxes-loaded", CAUSE_INSTANTIATION, "Box", "a.cpp");
}
END_TEST

START_TEST(a_longer_loop_is_seen_though_no_count_changes)
{
    assert_found("longer-loop", CAUSE_SOURCE, "a.cpp", "a.cpp");
    ck_assert_int_eq(comparison.with_other_work, 0);
}
END_TEST

START_TEST(a_stall_in_a_tiny_unit_is_no_change)
{
    const struct load unmeasured = {.scales = {1, 1}};
    const struct estimate stalled = estimate_of(&unmeasured, 2000, 90000);
    const struct estimate grown = estimate_of(&unmeasured, 2000, 900000);
    ck_assert(!estimate_is_significant(&stalled, SPREAD_NARROW) &&
              estimate_is_significant(&grown, SPREAD_NARROW));
}
END_TEST

START_TEST(a_part_that_grew_while_cpu_time_did_not_was_stalled)
{
    struct load load = {.scales = {1, 1}, .has_cpu = true, .has_control = true, .cpu_change = 20 * MS};
    const struct estimate stalled = estimate_of(&load, 100 * MS, 200 * MS);
    load.cpu_change = 90 * MS;
    const struct estimate grown = estimate_of(&load, 100 * MS, 200 * MS);
    ck_assert_int_eq(estimate_real_us(&stalled, SPREAD_NARROW), 0);
    ck_assert_int_eq(estimate_real_us(&grown, SPREAD_NARROW), 100 * MS);
}
END_TEST

static void compare_one_part(struct part part, struct detail detail)
{
    comparison_release(&comparison);
    comparison = (struct comparison){.arena = &scratch};
    comparison_add_parts(&comparison, &(struct parts){&part, .count = 1, .details = {&detail, .count = 1}});
    comparison_test(&comparison);
    comparison_finish(&comparison);
}

/* Of a back end that takes 40% longer with the same counts, and one of its functions `function_us` longer. */
static int64_t slower_back_end_us(int64_t function_us)
{
    const struct load load = {.scales = {1, 1}, .has_cpu = true, .has_control = true, .cpu_change = 400 * MS};
    struct part part = {{CAUSE_FUNCTION, .file = "a.cpp"},
                        .estimate = estimate_of(&load, 1000 * MS, 1400 * MS)};
    struct detail detail = {0, SPAN_FUNCTION, .estimate = estimate_of(&load, 50 * MS, 50 * MS + function_us),
                            .name = "f"};
    compare_one_part(part, detail);
    return comparison.delta_us;
}

START_TEST(work_that_slowed_all_alike_is_taken_for_load)
{
    ck_assert_int_eq(slower_back_end_us(20 * MS), 0);
    ck_assert_int_eq(slower_back_end_us(300 * MS), 400 * MS);
}
END_TEST

/* Of new instantiations that cost 100 ms, beside a template whose time went from `old_ms` to `new_ms`. */
static const char *name_of_more_instantiations(int64_t old_ms, int64_t new_ms)
{
    const struct load load = {.scales = {1, 1}, .has_control = true};
    struct part part = {{CAUSE_INSTANTIATION, .file = "a.cpp"}, .estimate = estimate_certain(100 * MS)};
    struct detail detail = {0, SPAN_TEMPLATE, .estimate = estimate_of(&load, old_ms * MS, new_ms * MS),
                            .name = "Box"};
    compare_one_part(part, detail);
    ck_assert_int_eq(comparison.delta_us, 100 * MS);
    return comparison.causes.items[0].name;
}

START_TEST(a_template_that_load_may_have_slowed_names_no_cause)
{
    ck_assert_pstr_eq(name_of_more_instantiations(50, 80), NULL);
    ck_assert_pstr_eq(name_of_more_instantiations(0, 30), "Box");
}
END_TEST

START_TEST(the_counts_excuse_little_of_a_change_that_is_lost_in_noise)
{
    struct estimate estimate = {70 * MS, .variance = 150.0 * MS * 150 * MS, .in_cpu = 70 * MS,
                                .bounds = {0, 60 * MS}};
    ck_assert_int_lt(estimate_real_us(&estimate, SPREAD_NARROW), 15 * MS);
    estimate.variance = 0;
    estimate.tolerances[SPREAD_NARROW] = 100 * MS;
    ck_assert_int_eq(estimate_real_us(&estimate, SPREAD_NARROW), 60 * MS);
}
END_TEST

/* The source's part is too large for its change to show. */
START_TEST(a_slower_constant_expression_is_seen_in_a_large_part)
{
    const struct load load = {.scales = {1, 1}, .has_cpu = true, .has_control = true, .cpu_change = 90 * MS};
    struct part part = {{CAUSE_SOURCE, "a.cpp", .file = "a.cpp"},
                        estimate_of(&load, 1000 * MS, 1090 * MS),
                        .evaluation = estimate_of(&load, 10 * MS, 90 * MS)};
    comparison_add_parts(&comparison, &(struct parts){&part, .count = 1});
    comparison_test(&comparison);
    comparison_finish(&comparison);
    ck_assert_int_eq(comparison.delta_us, 90 * MS);
}
END_TEST

START_TEST(other_flags_take_the_whole_change_in_cpu_time)
{
    const double measured = cpu_percent("base", "optimised-loaded");
    ck_assert_double_eq_tol(compare("base", "optimised-loaded", WITH_CPU), measured, 0.01);
    assert_first_cause(CAUSE_FLAGS, "-O2", NULL);
}
END_TEST

START_TEST(without_a_trace_or_cpu_time_only_lines_count)
{
    ck_assert_double_eq(compare("base", "optimised-loaded", UNTRACED_WALL_ONLY), 0);
    ck_assert(comparison.with_unknown_load == 1 && comparison.unpriced.count == 1);
    assert_first_cause(CAUSE_FLAGS, "-O2", NULL);
    ck_assert_double_gt(compare("base", "longer-loop", UNTRACED), 0);
    ck_assert_int_eq(comparison.with_unknown_load, 0);
}
END_TEST

START_TEST(a_new_unit_is_corrected_by_the_load_of_the_others)
{
    add_pair("base", "comment-loaded", WALL_ONLY);
    comparison_add_new_unit(&comparison,
                            &(struct state_entry){.name = "b.cpp", .compile = entries[NEW].compile}, NULL);
    comparison_test(&comparison);
    comparison_finish(&comparison);
    assert_first_cause(CAUSE_UNIT_ADDED, "b.cpp", NULL);
    ck_assert_double_eq_tol((double)comparison.delta_us / (double)entries[OLD].compile.total_us, 1, 0.25);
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

#define UNIT(trace_path, source_path)                                                                        \
    {.trace = (trace_path), .source = (source_path), .compile = {.frontend_us = 1, .inputs = 1}}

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

START_TEST(a_unit_is_removed_though_an_unbuilt_target_shares_its_source)
{
    struct state_entry old = UNIT("x/a.json", "a.cpp");
    struct state_entry unbuilt = {.status = UNIT_UNBUILT, .trace = "y/a.json", .source = "a.cpp"};
    struct matching matching =
        matching_begin((struct diff_state){{&old, .count = 1}, {&unbuilt, .count = 1}},
                       (struct diff_state){.left_out = {&unbuilt, .count = 1}}, &scratch);
    matching_finish(&matching);
    ck_assert_int_eq(matching.removed.count, 1);
}
END_TEST

START_TEST(a_compiler_differs_only_in_what_both_of_its_names_tell)
{
    const char *const cases[][3] = {{"/usr/bin/clang++-19 -c", "/usr/bin/clang++-14 -c", "other"},
                                    {"/usr/bin/g++ -c", "clang++ -c", "other"},
                                    {"/opt/a-1/c++ -c", "/opt/a-2/clang++-19 -c", NULL}};
    add_pair("base", "regex-loaded", WITH_CPU);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        pair.toolchains[OLD].flags = cases[i][OLD];
        pair.toolchains[NEW].flags = cases[i][NEW];
        ck_assert_int_eq(changes_find(&pair).has_other_compiler, cases[i][2] != NULL);
    }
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

SUITE("diff_model", a_stall_in_a_tiny_unit_is_no_change, a_part_that_grew_while_cpu_time_did_not_was_stalled,
      work_that_slowed_all_alike_is_taken_for_load, a_template_that_load_may_have_slowed_names_no_cause,
      the_counts_excuse_little_of_a_change_that_is_lost_in_noise,
      a_slower_constant_expression_is_seen_in_a_large_part, load_and_harmless_edits_are_no_change,
      a_new_include_costs_all_that_it_brings_in, new_instantiations_name_their_template,
      a_longer_loop_is_seen_though_no_count_changes, other_flags_take_the_whole_change_in_cpu_time,
      without_a_trace_or_cpu_time_only_lines_count, a_new_unit_is_corrected_by_the_load_of_the_others,
      a_lambda_that_moved_keeps_its_identity, units_are_followed_through_moves_and_renames,
      a_unit_is_removed_though_an_unbuilt_target_shares_its_source,
      a_compiler_differs_only_in_what_both_of_its_names_tell, a_change_counts_only_beyond_the_threshold)
