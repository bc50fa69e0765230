/* An empty result says why it is empty, and what to do. */
#include "support/tiny_trace.h"
#include "support/user.h"

static void configure(const char *options)
{
    write_text("CMakeLists.txt",
               "cmake_minimum_required(VERSION 3.22)\nproject(p CXX)\nadd_library(core a.cpp)\n");
    write_text("a.cpp", "int a() { return 1; }\n");
    shell("cmake -B build -G Ninja -DCMAKE_CXX_COMPILER=clang++-19 -DCMAKE_CXX_COMPILER_WORKS=1 %s", options);
}

static void assert_told(const char *question, const char *reason)
{
    const struct outcome outcome = attempt("buildtally -C build %s", question);
    ck_assert_int_eq(outcome.status, 0);
    ck_assert_str_eq(outcome.out, "");
    ck_assert_contains(outcome.err, reason);
}

static void assert_all_tell(const char *reason)
{
    const char *const questions[] = {"summary",   "units",  "headers", "templates",
                                     "functions", "passes", "show a"};
    for (size_t i = 0; i < COUNT_OF(questions); i++)
        assert_told(questions[i], reason);
    ck_assert_contains(attempt("buildtally status").err, reason);
}

/* ninja's log gives the units their times, so only questions about spans have no answer. */
static void assert_only_spans_are_missed(const char *reason)
{
    const char *const questions[] = {"headers", "templates", "functions", "passes"};
    for (size_t i = 0; i < COUNT_OF(questions); i++)
        assert_told(questions[i], reason);
    ck_assert_int_eq(json_length(ask("-C build units"), "rows"), 1);
    ck_assert_contains(attempt("buildtally -C build summary").err, reason);
    ck_assert_contains(attempt("buildtally status").err, reason);
}

START_TEST(the_directory_is_missing_or_the_wrong_one)
{
    shell("buildtally watch build");
    assert_all_tell("the directory does not exist");
    write_text("build/notes.json", "{}");
    assert_all_tell("wrong directory");
}
END_TEST

START_TEST(the_flag_is_missing)
{
    configure("");
    ck_assert_contains(attempt("buildtally watch build").err, "add -ftime-trace");
    shell("ninja -C build");
    assert_only_spans_are_missed("add -ftime-trace");
    shell("find build -type f ! -name '*.o' -delete && buildtally unwatch --delete build");
    assert_all_tell("add -ftime-trace");
}
END_TEST

START_TEST(the_compiler_is_gcc)
{
    configure("-DCMAKE_CXX_COMPILER=c++");
    shell("ninja -C build");
    assert_only_spans_are_missed("built with GCC");
}
END_TEST

START_TEST(nothing_is_built_yet)
{
    configure("-DCMAKE_CXX_FLAGS=-ftime-trace");
    assert_all_tell("run the build");
}
END_TEST

START_TEST(a_cache_hid_the_traces)
{
    configure("-DCMAKE_CXX_FLAGS=-ftime-trace=a.json -DCMAKE_CXX_COMPILER_LAUNCHER=ccache");
    shell("export CCACHE_DIR=$PWD/cache; touch -d '-1 minute' a.cpp && ninja -C build && "
          "ninja -C build clean && rm build/a.json && ninja -C build");
    assert_all_tell("ccache writes no trace on a hit");
}
END_TEST

START_TEST(the_traces_go_elsewhere)
{
    configure("-DCMAKE_CXX_FLAGS=-ftime-trace=$PWD/traces");
    shell("rm -f traces && mkdir traces && ninja -C build");
    assert_only_spans_are_missed("writes the traces elsewhere");
}
END_TEST

START_TEST(all_traces_are_left_out)
{
    write_text("build/a.json", "{\"traceEvents\":[");
    assert_all_tell("left out");
}
END_TEST

START_TEST(a_pattern_or_filter_matches_nothing)
{
    write_plain_trace("build/a.json", 1000);
    assert_told("units zebra", "no unit has 'zebra' in its name");
    assert_told("headers zebra", "no header has 'zebra' in its name");
    assert_told("templates --in zebra", "such as '*zebra*'");
    assert_told("summary --target zebra", "the target 'zebra'");
    assert_told("headers --project", "project");
    assert_told("passes", "no pass");
    assert_told("sql 'SELECT * FROM labels'", "no rows");
}
END_TEST

SUITE("empty results", the_directory_is_missing_or_the_wrong_one, the_flag_is_missing, the_compiler_is_gcc,
      nothing_is_built_yet, a_cache_hid_the_traces, the_traces_go_elsewhere, all_traces_are_left_out,
      a_pattern_or_filter_matches_nothing)
