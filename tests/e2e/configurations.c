/* Directories that plan more than is built: several configurations, and targets outside the default build. */
#include "support/user.h"

#define CONFIGURE "cmake -B build -DCMAKE_CXX_COMPILER=clang++-19 -DCMAKE_CXX_FLAGS=-ftime-trace"
#define BUILD "buildtally -C build run -- cmake --build build --config "

static void write_project(void)
{
    write_text("CMakeLists.txt",
               "cmake_minimum_required(VERSION 3.22)\nproject(p CXX)\nadd_library(p a.cpp b.cpp)\n");
    write_text("a.cpp", "#include <utility>\nint a;\n");
    write_text("b.cpp", "int b;\n");
    write_text("c.cpp", "int c;\n");
}

static void build_release(void)
{
    write_project();
    shell(CONFIGURE " -G 'Ninja Multi-Config' && " BUILD "Release && buildtally export db -o base.db");
}

START_TEST(a_configuration_that_is_not_the_default_keeps_its_units)
{
    build_release();
    shell("echo 'target_sources(p PRIVATE c.cpp)' >>CMakeLists.txt && " BUILD "Release");
    ck_assert_str_eq(json_lines(ask("units --sort name"), "rows", "name"), "a.cpp\nb.cpp\nc.cpp\n");
    const cJSON *status = ask("status");
    ck_assert_int_eq(json_integer(status, "directories.0.counts.unbuilt"), 0);
    ck_assert_int_eq(json_integer(status, "directories.0.counts.optional"), 6);
    ck_assert_int_eq(attempt("buildtally check base.db --max-time 1h").status, 0);
    ck_assert_int_gt(json_integer(ask("timeline"), "critical_us"), 0);
    ck_assert(cJSON_IsTrue(json_at(ask("try a.cpp:1"), "compiles")));
    ck_assert_str_eq(json_lines(ask("units"), "rows", "name total_us"),
                     json_lines(ask_afresh("-C build units"), "rows", "name total_us"));

    shell(CONFIGURE " -DCMAKE_CONFIGURATION_TYPES='Debug;Release'");
    ck_assert_int_eq(json_length(ask("units"), "rows"), 3);
}
END_TEST

START_TEST(a_configuration_that_broke_or_was_left_out_fails_the_check)
{
    build_release();
    shell(BUILD "Debug && buildtally export db -o base.db");
    shell("mkdir pull && cp *.cpp CMakeLists.txt pull && cd pull && " CONFIGURE
          " -G 'Ninja Multi-Config' && " BUILD "Debug");
    ck_assert_int_eq(attempt("buildtally -C pull/build check base.db --max-time 1h").status, 2);
    ck_assert_int_ne(attempt("cd pull && echo '#include <nonesuch>' >b.cpp && " BUILD "Release").status, 0);
    ck_assert_int_eq(attempt("buildtally -C pull/build check base.db --max-time 1h").status, 2);
}
END_TEST

START_TEST(a_line_in_two_configurations_is_one_cause)
{
    build_release();
    shell(BUILD "Debug && buildtally mark both && echo '#include <vector>' >>a.cpp && " BUILD
                "Debug && " BUILD "Release");
    ck_assert_contains(json_lines(ask("diff both --max-time 0ms"), "rows", "via units"), "a.cpp:3 2\n");
}
END_TEST

START_TEST(an_optional_target_is_missed_only_once_it_is_begun)
{
    write_project();
    shell(CONFIGURE " -G Ninja && buildtally run -- ninja -C build && buildtally mark base");
    shell("echo 'add_library(extra EXCLUDE_FROM_ALL b.cpp c.cpp)' >>CMakeLists.txt && buildtally run -- "
          "ninja -C build");
    ck_assert_int_eq(attempt("buildtally check base").status, 0);
    ck_assert_contains(attempt("buildtally summary").err, "2 units of optional targets");
    shell("buildtally run -- ninja -C build CMakeFiles/extra.dir/b.cpp.o");
    ck_assert_int_eq(attempt("buildtally check base --max-time 1h").status, 2);
    shell("rm -rf build && " CONFIGURE " -G Ninja && buildtally run -- ninja -C build");
    ck_assert_int_eq(attempt("buildtally check base").status, 0);
}
END_TEST

START_TEST(a_new_target_that_breaks_is_missed_with_cross_configurations)
{
    write_project();
    shell(CONFIGURE " -G 'Ninja Multi-Config' -DCMAKE_CROSS_CONFIGS=all && " BUILD
                    "Debug && buildtally mark base");
    ck_assert_int_ne(
        attempt("echo '#include <nonesuch>' >c.cpp && echo 'add_library(q c.cpp)' >>CMakeLists.txt && " BUILD
                "Debug")
            .status,
        0);
    ck_assert_int_eq(attempt("buildtally check base").status, 2);
}
END_TEST

START_TEST(the_manifests_that_another_generator_left_are_ignored)
{
    build_release();
    shell("rm build/CMakeCache.txt && " CONFIGURE " -G Ninja && ninja -C build");
    ck_assert_str_eq(json_lines(ask("units --sort name"), "rows", "trace"),
                     "CMakeFiles/p.dir/a.cpp.json\nCMakeFiles/p.dir/b.cpp.json\n");
}
END_TEST

SUITE("configurations", a_configuration_that_is_not_the_default_keeps_its_units,
      a_configuration_that_broke_or_was_left_out_fails_the_check, a_line_in_two_configurations_is_one_cause,
      an_optional_target_is_missed_only_once_it_is_begun,
      a_new_target_that_breaks_is_missed_with_cross_configurations,
      the_manifests_that_another_generator_left_are_ignored)
