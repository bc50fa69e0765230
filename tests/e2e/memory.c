#include "support/user.h"

#define SMALL "int f() { return 1; }\n"
#define LARGE "#include <map>\n#include <regex>\nint g() { return int(std::map<int, int>().size()); }\n"

static void write_project(void)
{
    write_text("CMakeLists.txt",
               "cmake_minimum_required(VERSION 3.22)\nproject(p CXX)\nadd_link_options(-fuse-ld=lld)\n"
               "add_library(small SHARED small.cpp)\nadd_subdirectory(sub)\n");
    write_text("sub/CMakeLists.txt", "add_library(large \"lar,ge é.cpp\")\n");
    write_text("small.cpp", SMALL);
    write_text("sub/lar,ge é.cpp", LARGE);
}

static const cJSON *unit(const char *options, const char *name)
{
    const cJSON *row = json_row(ask("-C build units %s", options), "rows", name);
    ck_assert_msg(row, "no unit '%s'", name);
    return row;
}

/* `part` picks the last line of the report that has it. */
static void assert_as_reported(const cJSON *row, const char *report, const char *part)
{
    const char *figures =
        shell("grep -F '%s' '%s' | tail -n 1 | awk -F, '{ print $(NF - 2), $NF }'", part, report);
    ck_assert_str_eq(arena_format(&scratch, "%lld %lld", (long long)json_integer(row, "cpu_us"),
                                  (long long)json_integer(row, "peak_bytes") / 1024),
                     figures);
}

START_TEST(run_measures_memory_and_diff_tells_its_change)
{
    write_project();
    shell(CMAKE_WITH_MODULE " -B build -G Ninja && buildtally run -- ninja -C build");
    const int64_t small = json_integer(unit("", "small.cpp"), "peak_bytes");
    ck_assert_int_gt(json_integer(unit("", "sub/lar,ge é.cpp"), "peak_bytes"), small + (10 << 20));
    ck_assert_int_gt(json_integer(unit("", "small.cpp"), "cpu_us"), 0);
    ck_assert_int_gt(json_integer(ask("links"), "rows.0.peak_bytes"), 0);
    ck_assert_str_eq(shell("find \"$BUILDTALLY_HOME\" -name '*usage*'"), "");

    write_text("small.cpp", LARGE);
    shell("touch sub/*.cpp && buildtally run -- ninja -C build");
    const cJSON *diff = ask("diff");
    ck_assert_int_eq(json_length(diff, "memory"), 1);
    ck_assert_str_eq(json_string(diff, "memory.0.name"), "small.cpp");
    ck_assert_int_eq(json_integer(diff, "memory.0.old_peak_bytes"), small);
    ck_assert_int_eq(json_integer(diff, "memory.0.new_peak_bytes"),
                     json_integer(unit("", "small.cpp"), "peak_bytes"));
    ck_assert_int_eq(json_integer(unit("--at @1", "small.cpp"), "peak_bytes"), small);

    /* A compile that nobody measured does not inherit figures. */
    write_text("small.cpp", SMALL);
    shell("ninja -C build");
    ck_assert(cJSON_IsNull(json_at(unit("", "small.cpp"), "peak_bytes")));
    ck_assert_ptr_null(strstr(shell("buildtally diff"), "Peak memory"));
}
END_TEST

/* Make runs each compiler in its target's directory, and the lines spell outputs from there. */
START_TEST(the_file_of_the_flag_is_followed_as_it_grows_and_is_emptied)
{
    write_project();
    shell("buildtally watch build && " CMAKE_WITH_MODULE " -B build -G 'Unix Makefiles' "
          "-DCMAKE_CXX_FLAGS=-fproc-stat-report=$PWD/usage && make -C build -j2");
    assert_as_reported(unit("", "sub/lar,ge é.cpp"), "usage", "large.dir");
    assert_as_reported(json_at(ask("links"), "rows.0"), "usage", "libsmall.so");
    shell("touch small.cpp && make -C build");
    assert_as_reported(unit("", "small.cpp"), "usage", "small.cpp.o");
    ck_assert(cJSON_Compare(ask("-C build units"), ask_afresh("-C build units"), true));

    shell(": >usage && touch small.cpp && make -C build && buildtally stop");
    assert_as_reported(unit("", "small.cpp"), "usage", "small.cpp.o");
    shell(": >usage && for i in 1 2; do touch small.cpp && make -C build; done");
    assert_as_reported(unit("", "small.cpp"), "usage", "small.cpp.o");

    const int64_t cpu_us = json_integer(unit("", "small.cpp"), "cpu_us");
    const char *last_build = shell("buildtally log --format csv | sed -n '2s/,.*//p'");
    ck_assert_int_ne(attempt("echo broken >>small.cpp && make -C build").status, 0);
    ck_assert_int_eq(
        json_integer(unit(arena_format(&scratch, "--at @%s", last_build), "small.cpp"), "cpu_us"), cpu_us);
}
END_TEST

START_TEST(objects_that_are_spelled_alike_get_their_own_lines)
{
    write_text("build/one/main.cpp", SMALL);
    write_text("build/two/main.cpp", LARGE);
    shell("export CC_PRINT_PROC_STAT=1 CC_PRINT_PROC_STAT_FILE=$PWD/build/stats; "
          "for folder in two one; do (cd build/$folder && clang++-19 -ftime-trace -MD -c main.cpp) || exit; "
          "done; "
          "head -n 1 build/stats >first");
    assert_as_reported(unit("", "two/main.cpp"), "first", "main.o");
    assert_as_reported(unit("", "one/main.cpp"), "build/stats", "main.o");

    shell("cd build/two && CC_PRINT_PROC_STAT=1 CC_PRINT_PROC_STAT_FILE=../stats clang++-19 -ftime-trace -MD "
          "-c main.cpp");
    assert_as_reported(unit("", "two/main.cpp"), "build/stats", "main.o");
    shell("sed -n 2p build/stats >second");
    assert_as_reported(unit("", "one/main.cpp"), "second", "main.o");
}
END_TEST

static void compile_three(void)
{
    write_text("a.cpp", SMALL);
    shell("mkdir build && for name in a b c; do cp -n a.cpp $name.cpp; clang++-19 -ftime-trace -MD -c "
          "$name.cpp -o build/$name.o; done");
}

START_TEST(a_line_counts_once_whole_and_a_bad_one_is_named)
{
    compile_three();
    write_text("usage.csv", "\xEF\xBB\xBF\"clang\",\"build/a.o\",5,4,100\r\n\"clang\",\"build/b.o\",5,4,20");
    ck_assert_str_eq(json_string(ask("-C build add usage.csv"), "outcome"), "followed");
    ck_assert_int_eq(json_integer(unit("", "a.cpp"), "peak_bytes"), 100 << 10);
    ck_assert(cJSON_IsNull(json_at(unit("", "b.cpp"), "peak_bytes")));

    shell("buildtally stop && printf "
          "'0\\n\"clang\",\"build/a.o\",5,4,-1\\n\"clang\",\"build/c.o\",5,4,300\\n' >>usage.csv");
    ck_assert_int_eq(json_integer(unit("", "a.cpp"), "peak_bytes"), 100 << 10);
    ck_assert_int_eq(json_integer(unit("", "b.cpp"), "peak_bytes"), 200 << 10);
    ck_assert_int_eq(json_integer(unit("", "c.cpp"), "peak_bytes"), 300 << 10);
    ck_assert_contains(attempt("buildtally -C build status").err, "usage.csv:3: ");

    const struct outcome refusal =
        attempt("sed s/,100/,999/ usage.csv >other.csv && buildtally -C build add other.csv");
    ck_assert_int_eq(refusal.status, 2);
    ck_assert_contains(refusal.err, "other.csv:3: ");
    ck_assert_int_eq(json_integer(unit("", "a.cpp"), "peak_bytes"), 100 << 10);
}
END_TEST

START_TEST(an_old_line_is_not_given_to_a_later_compile_after_a_restart)
{
    write_text("a.cpp", SMALL);
    shell("mkdir build && clang++-19 -ftime-trace -MD -c a.cpp -o build/a.o -fproc-stat-report=build/usage");
    assert_as_reported(unit("", "a.cpp"), "build/usage", "a.o");
    shell("buildtally stop && cp a.cpp b.cpp && clang++-19 -ftime-trace -MD -c a.cpp -o build/a.o && "
          "clang++-19 -ftime-trace -MD -c b.cpp -o build/b.o -fproc-stat-report=build/usage");
    assert_as_reported(unit("", "b.cpp"), "build/usage", "b.o");
    ck_assert(cJSON_IsNull(json_at(unit("", "a.cpp"), "peak_bytes")));
}
END_TEST

START_TEST(advise_counts_the_jobs_that_fit_if_the_heaviest_meet)
{
    compile_three();
    const cJSON *advice = ask("-C build advise");
    ck_assert(cJSON_IsNull(json_at(advice, "jobs_that_fit")));
    static const int percents[][4] = {{50, 20, 20, 2}, {10, 70, 20, 1}, {90, 1, 1, 0}, {20, 20, 9, 6}};
    for (size_t i = 0; i < COUNT_OF(percents); i++) {
        for (int j = 0; j < 3; j++)
            shell("echo '\"clang\",\"%s/build/%c.o\",1,1,%lld' >>build/usage", test_directory(), 'a' + j,
                  (long long)json_integer(advice, "memory_bytes") / 1024 / 100 * percents[i][j]);
        ck_assert_int_eq(json_integer(ask("-C build advise"), "jobs_that_fit"), percents[i][3]);
    }
    ck_assert_contains(shell("buildtally -C build advise"), "6 jobs at once");
}
END_TEST

SUITE("memory", run_measures_memory_and_diff_tells_its_change,
      the_file_of_the_flag_is_followed_as_it_grows_and_is_emptied,
      objects_that_are_spelled_alike_get_their_own_lines, a_line_counts_once_whole_and_a_bad_one_is_named,
      an_old_line_is_not_given_to_a_later_compile_after_a_restart,
      advise_counts_the_jobs_that_fit_if_the_heaviest_meet)
