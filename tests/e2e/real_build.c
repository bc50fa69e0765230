#include "support/user.h"

static void write_project(void)
{
    write_text("CMakeLists.txt",
               "cmake_minimum_required(VERSION 3.22)\nproject(p CXX)\ninclude(sources.cmake)\n"
               "add_library(core ${sources})\ntarget_include_directories(core PUBLIC inc)\n");
    write_text("sources.cmake", "set(sources src/a.cpp src/b.cpp src/c.cpp)\n");
    write_text("inc/shared.h", "#pragma once\n#include <vector>\n");
    write_text("src/a.cpp", "#include \"shared.h\"\nint a() { return int(std::vector<int>(3).size()); }\n");
    write_text("src/b.cpp", "#include \"shared.h\"\nint b() { return int(std::vector<char>(3).size()); }\n");
    write_text("src/c.cpp", "#include <utility>\nint c() { return 1; }\n");
}

static void assert_units(int64_t count)
{
    ck_assert_int_eq(json_integer(ask("-C build summary"), "units"), count);
    assert_equals_fresh_scan("build");
}

static void follow_a_project(const char *options)
{
    write_project();
    shell("buildtally watch build");
    shell(CMAKE_WITH_TRACES " -B build %s && cmake --build build -j2", options);
    assert_units(3);
    ck_assert_int_eq(json_integer(json_row(ask("headers --project"), "rows", "inc/shared.h"), "dependents"),
                     2);
    ck_assert_str_eq(json_string(json_row(ask("units"), "rows", "src/a.cpp"), "target"), "core");

    shell("echo 'int more();' >>src/a.cpp && cmake --build build");
    assert_units(3);

    ck_assert_int_ne(attempt("cp src/b.cpp b.good && echo broken >>src/b.cpp && cmake --build build").status,
                     0);
    assert_units(2);
    shell("cp b.good src/b.cpp && cmake --build build");
    assert_units(3);

    shell("sed -i 's| src/a.cpp||' sources.cmake && cmake --build build");
    assert_units(2);
    ck_assert_int_eq(json_integer(ask("status"), "directories.0.counts.left_build"), 1);
    ck_assert_int_eq(json_integer(json_row(ask("headers --project"), "rows", "inc/shared.h"), "dependents"),
                     1);

    shell("rm -rf build");
    ck_assert_int_eq(json_integer(ask("-C build summary"), "units"), 0);
    ck_assert_int_eq(json_length(ask("-C build headers"), "rows"), 0);
    shell(CMAKE_WITH_TRACES " -B build %s && cmake --build build -j2", options);
    assert_units(2);
}

START_TEST(answers_equal_a_fresh_scan_beside_ninja)
{
    follow_a_project("-G Ninja");
}
END_TEST

/* Up to 16, clang keeps the trace of a failed compile. */
START_TEST(answers_equal_a_fresh_scan_beside_make_and_an_old_clang)
{
    follow_a_project("-G 'Unix Makefiles' -DCMAKE_CXX_COMPILER=clang++-14");
}
END_TEST

SUITE("real build", answers_equal_a_fresh_scan_beside_ninja,
      answers_equal_a_fresh_scan_beside_make_and_an_old_clang)
