#include "support/user.h"

#define CCACHE "export CCACHE_DIR=$PWD/cache CCACHE_CONFIGPATH=/dev/null; "
#define WITH_LAUNCHER " -B build -G Ninja -DCMAKE_CXX_COMPILER_LAUNCHER=ccache"
#define SMALL "#include <utility>\nint a() { return 1; }\n"
#define LARGE "#include <vector>\nint a() { return int(std::vector<int>(3).size()); }\n"

/* ccache will not vouch for a file that is under two seconds old, unless told to. */
static void write_project(void)
{
    ck_assert_int_eq(setenv("CCACHE_SLOPPINESS", "include_file_mtime,include_file_ctime", true), 0);
    write_text("CMakeLists.txt",
               "cmake_minimum_required(VERSION 3.22)\nproject(p CXX)\nadd_library(p a.cpp)\n");
    write_text("a.cpp", SMALL);
}

static int64_t count_hits(const char *kind)
{
    return strtoll(shell(CCACHE "ccache --print-stats | sed -n 's/^%s_cache_hit\\t//p'", kind), NULL, 10);
}

static int64_t build_and_time(const char *command)
{
    shell(CCACHE "%s", command);
    const cJSON *units = ask("-C build units");
    ck_assert_int_eq(json_length(units, "rows"), 1);
    return json_integer(units, "rows.0.total_us");
}

static int64_t count_compiles(void)
{
    return json_integer(ask("-C build summary --since 1h"), "compiles");
}

/* An object that is restored within a clock's tick of the last trace would pass for that trace's own. */
static void let_trace_age(void)
{
    wait_until("test -z \"$(find build -name '*.json' -newermt '-0.1 seconds')\"");
}

static void keep_real_compiles(const char *configure, const char *build)
{
    shell("git init -q && git add . && git commit -qm small && buildtally watch build && %s", configure);
    const int64_t small_us = build_and_time(build);
    ck_assert_ptr_null(strstr(attempt("buildtally -C build status").err, "never hits"));
    write_text("a.cpp", LARGE);
    const int64_t large_us = build_and_time(build);
    ck_assert_int_ne(large_us, small_us);
    ck_assert_int_eq(json_integer(ask("-C build log"), "rows.0.total_us"), large_us);
    ck_assert_int_eq(json_length(ask("-C build headers stl_vector.h"), "rows"), 1);

    /* The trace on disk is of the large one, but the object is the small one again. */
    let_trace_age();
    write_text("a.cpp", SMALL);
    ck_assert_int_eq(build_and_time(build), small_us);
    ck_assert_int_eq(count_hits("direct"), 1);
    ck_assert_str_eq(json_string(ask("-C build log"), "rows.0.commit"), shell("git rev-parse HEAD"));
    ck_assert_int_eq(json_integer(ask("-C build log"), "rows.0.compiles"), 0);
    ck_assert(cJSON_IsFalse(json_at(ask("-C build log"), "rows.0.dirty")));
    ck_assert_int_eq(json_length(ask("-C build headers stl_vector.h"), "rows"), 0);

    /* This hit runs the preprocessor, whose trace may replace the real one. */
    write_text("a.cpp", SMALL "// A comment.\n");
    ck_assert_int_eq(build_and_time(build), small_us);
    ck_assert_int_eq(count_hits("preprocessed"), 1);
    ck_assert_contains(attempt("buildtally -C build check @1").err, "CCACHE_RECACHE=1");

    write_text("a.cpp", LARGE);
    shell("rm -rf build && %s", configure);
    ck_assert_int_eq(json_integer(ask("-C build summary"), "units"), 0);
    ck_assert_int_eq(build_and_time(build), large_us);
    ck_assert_int_eq(count_hits("direct"), 2);
    ck_assert_int_eq(build_and_time("buildtally stop"), large_us);
    ck_assert_int_eq(json_integer(ask("-C build summary"), "stale_units"), 1);
    ck_assert_int_eq(count_compiles(), 2);
}

START_TEST(the_module_keeps_the_hits_and_the_truest_compile)
{
    write_project();
    keep_real_compiles(CMAKE_WITH_MODULE WITH_LAUNCHER, "ninja -C build");
}
END_TEST

START_TEST(so_does_a_plain_makefile_that_hides_the_flag_from_ccache)
{
    write_project();
    write_text("Makefile",
               "build/a.o: a.cpp\n\tccache clang++-19 --ccache-skip -ftime-trace -MD -c $< -o $@\n");
    keep_real_compiles("mkdir build", "make");
}
END_TEST

START_TEST(status_knows_the_set_up_that_never_hits)
{
    write_project();
    shell(CCACHE CMAKE_WITH_TRACES WITH_LAUNCHER
          " && ninja -C build && ninja -C build clean && ninja -C build");
    ck_assert_int_eq(count_hits("direct") + count_hits("preprocessed"), 0);
    const char *remarks = attempt("buildtally -C build status").err;
    ck_assert_contains(remarks, "ccache never hits for the 1 unit with plain -ftime-trace");
    ck_assert_contains(remarks, "CMAKE_PROJECT_INCLUDE");

    shell(CCACHE "cmake build -UCMAKE_CXX_COMPILER_LAUNCHER");
    ck_assert_ptr_null(strstr(attempt("buildtally -C build status").err, "ccache"));
    shell(CCACHE "sed -i '2a set(CMAKE_CXX_COMPILER_LAUNCHER ccache)' CMakeLists.txt && cmake build");
    ck_assert_contains(attempt("buildtally -C build status").err, "ccache never hits");
    shell(CCACHE CMAKE_WITH_TRACES " -B made -G 'Unix Makefiles' && make -C made");
    ck_assert_contains(attempt("buildtally -C made status").err, "ccache never hits");
}
END_TEST

START_TEST(a_deleted_trace_and_a_dropped_flag_are_no_hits)
{
    write_project();
    shell("buildtally watch build && " CMAKE_WITH_MODULE WITH_LAUNCHER);
    build_and_time("ninja -C build");
    shell("rm build/CMakeFiles/p.dir/*.json");
    ck_assert_int_eq(json_integer(ask("summary"), "units"), 0);
    shell(CCACHE "cmake build -UCMAKE_PROJECT_INCLUDE && ninja -C build");
    ck_assert_int_eq(json_integer(ask("summary"), "units_without_trace"), 1);
    assert_equals_fresh_scan("build");
}
END_TEST

SUITE("compiler caches", the_module_keeps_the_hits_and_the_truest_compile,
      so_does_a_plain_makefile_that_hides_the_flag_from_ccache, status_knows_the_set_up_that_never_hits,
      a_deleted_trace_and_a_dropped_flag_are_no_hits)
