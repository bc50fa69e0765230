#include "formats/time_report.h"
#include "buildtally/file.h"
#include "support/suite.h"

#include <math.h>

#define RULE "===-------------------------------------------------------------------------===\n"
#define PASS_TITLE RULE "                          Pass execution timing report\n" RULE

static struct error err;

static bool try_parse(const char *text, size_t length, struct timers *timers)
{
    err = (struct error){0};
    return time_report_parse(arena_copy(&scratch, text, length), length, timers, &scratch, &err);
}

static struct timers parse(const char *text)
{
    struct timers timers;
    ck_assert_msg(try_parse(text, strlen(text), &timers), "%s", err.message);
    return timers;
}

static const char *sample(const char *name)
{
    return read_text(path_join(&scratch, fixture_path("time_reports"), name));
}

static const struct timer *find(struct timers timers, enum timer_kind kind, const char *name)
{
    for (size_t i = 0; i < timers.count; i++)
        if (timers.items[i].kind == kind && strcmp(timers.items[i].name, name) == 0)
            return &timers.items[i];
    ck_abort_msg("no timer '%s'", name);
    return NULL;
}

static void assert_refused(const char *text, const char *message)
{
    struct timers timers;
    ck_assert(!try_parse(text, strlen(text), &timers));
    ck_assert_contains(err.message, message);
}

START_TEST(memory_keeps_its_sign_and_adds_up_to_the_printed_total)
{
    const struct timers timers = parse(sample("opt19-track-memory.txt"));
    ck_assert_double_eq(find(timers, TIMER_PASS, "InstCombinePass")->figures[TIMER_NET_BYTES], -90944);
    ck_assert_double_eq(find(timers, TIMER_PHASE, "Parse IR")->figures[TIMER_NET_BYTES], 48960);
    double sums[TIMER_KIND_COUNT] = {0};
    for (size_t i = 0; i < timers.count; i++)
        sums[timers.items[i].kind] += timers.items[i].figures[TIMER_NET_BYTES];
    ck_assert_double_eq(sums[TIMER_PASS], 205408);
    ck_assert_double_eq(sums[TIMER_ANALYSIS], 345520);
}
END_TEST

START_TEST(each_table_has_its_own_columns)
{
    const struct timers timers = parse(sample("clang22-time-report.txt"));
    const struct timer *freeze = find(timers, TIMER_PASS, "Canonicalize Freeze Instructions in Loops");
    ck_assert_double_eq_tol(freeze->figures[TIMER_WALL_US], 4100, 0.1);
    ck_assert_double_eq_tol(freeze->figures[TIMER_CPU_US], 100, 0.1);
    ck_assert(isnan(freeze->figures[TIMER_NET_BYTES]));
    ck_assert_double_eq_tol(find(timers, TIMER_ANALYSIS, "TargetIRAnalysis")->figures[TIMER_WALL_US], 400,
                            0.1);
    ck_assert_str_eq(find(timers, TIMER_PHASE, "Front end")->section, "Clang time report");
    find(parse(sample("clang14-time-report.txt")), TIMER_PASS, "X86 Assembly Printer");
}
END_TEST

START_TEST(repeats_add_up_in_a_build_log)
{
    static const char log[] =
        "[1/2] Building a.o\n" PASS_TITLE "   ---Wall Time---  ---Mem---  ---Instr---  --- Name ---\n"
        "   1.5000 ( 75.0%)        -70         12  3-Address Pass\n"
        "        -----              20          1  3-Address Pass #2\n"
        "   1.5000 (100.0%)        -50         13  Total\n\na.c:1: warning: {\n"
        "{\"time.pass.3-Address Pass.wall\": 0.25, \"time.pass.3-Address Pass.wall\": 0.25}\n";
    const struct timers timers = parse(log);
    ck_assert_uint_eq(timers.count, 1);
    ck_assert_double_eq(find(timers, TIMER_PASS, "3-Address Pass")->figures[TIMER_WALL_US], 2000000);
    ck_assert_double_eq(timers.items[0].figures[TIMER_NET_BYTES], -50);
}
END_TEST

START_TEST(json_and_gcc_are_read)
{
    const struct timer *front = find(parse(sample("clang22-time-report-json.txt")), TIMER_PHASE, "frontend");
    ck_assert_double_eq_tol(front->figures[TIMER_WALL_US], 2962.35, 0.01);
    ck_assert_double_eq_tol(front->figures[TIMER_CPU_US], 1245 + 1600, 0.01);
    const struct timer *parser = find(parse(sample("gcc12-time-report.txt")), TIMER_PASS, "parser (global)");
    ck_assert_double_eq(parser->figures[TIMER_GC_BYTES], 132 * 1024);
    ck_assert_double_eq(parser->figures[TIMER_WALL_US], 10000);
    ck_assert(isnan(
        find(parse(sample("gcc15-time-report.txt")), TIMER_PHASE, "phase setup")->figures[TIMER_CPU_US]));
}
END_TEST

START_TEST(a_bom_and_crlf_change_nothing)
{
    static const char *const names[] = {"opt19-track-memory.txt", "clang22-time-report-json.txt",
                                        "gcc12-time-report.txt"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct buffer windows = {0};
        buffer_add_text(&windows, "\xEF\xBB\xBF");
        for (const char *at = sample(names[i]); *at; at++)
            buffer_add(&windows, *at == '\n' ? "\r\n" : at, *at == '\n' ? 2 : 1);
        const struct timers clean = parse(sample(names[i]));
        const struct timers other = parse(arena_adopt(&scratch, buffer_text(&windows)));
        ck_assert_uint_eq(other.count, clean.count);
        for (size_t j = 0; j < clean.count; j++) {
            ck_assert_str_eq(other.items[j].name, clean.items[j].name);
            ck_assert_mem_eq(other.items[j].figures, clean.items[j].figures, sizeof clean.items[j].figures);
        }
    }
}
END_TEST

START_TEST(a_table_that_is_cut_anywhere_is_refused)
{
    const char *text = sample("gcc12-time-report.txt");
    struct timers timers;
    for (size_t length = 0; length < (size_t)(strstr(text, "TOTAL") - text); length++)
        ck_assert(!try_parse(text, length, &timers));
    text = sample("opt19-track-memory.txt");
    for (size_t length = 0; length < (size_t)(strstr(text, "  Total\n") - text) + strlen("  Total"); length++)
        ck_assert(!try_parse(text, length, &timers));
}
END_TEST

START_TEST(an_error_names_the_line)
{
    struct timers timers;
    assert_refused(PASS_TITLE "   ---Wall Time---  --- Name ---\n   0.1 (1.0%)  A\n   zero  B\n",
                   "6: this is not a row");
    assert_refused(PASS_TITLE "   ---Moon Time---  --- Name ---\n", "4: the table has a column");
    assert_refused(PASS_TITLE "   ---Wall Time---  --- Name ---\n   1e99 (1.0%)  A\n",
                   "5: a figure is out of range");
    assert_refused("log\n{\n\"time.pass.A.wall\": 1\n}\n{\n\"time.pass.A.wall\": 1,\n\"time.pass",
                   "7: the JSON is cut");
    assert_refused("\n{\"time.pass.A.wall\": \"soon\"}", "2: 'time.pass.A.wall'");
    assert_refused("{\"traceEvents\":[]}", "no timing report");
    ck_assert(!try_parse("=\0=\0", 4, &timers));
    ck_assert_contains(err.message, "1: there is a NUL byte");
}
END_TEST

SUITE("time report", memory_keeps_its_sign_and_adds_up_to_the_printed_total, each_table_has_its_own_columns,
      repeats_add_up_in_a_build_log, json_and_gcc_are_read, a_bom_and_crlf_change_nothing,
      a_table_that_is_cut_anywhere_is_refused, an_error_names_the_line)
