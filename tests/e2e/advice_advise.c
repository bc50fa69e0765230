#include "support/tiny_trace.h"
#include "support/user.h"

static void paste(const cJSON *advice)
{
    struct buffer lists = {0};
    const cJSON *row = NULL;
    buffer_add_text(&lists, read_text("CMakeLists.txt"));
    cJSON_ArrayForEach (row, json_at(advice, "rows"))
        if (text_same(json_string(row, "kind"), "pch"))
            buffer_format(&lists, "%s\n", json_string(row, "apply"));
    write_text("CMakeLists.txt", buffer_text(&lists));
    free(lists.items);
}

/* A library with a C file, small programs, a generator that the library needs, and a library of one unit. */
static void write_project(void)
{
    write_text("CMakeLists.txt",
               "cmake_minimum_required(VERSION 3.22)\nproject(p C CXX)\n"
               "add_library(core a.cpp b.cpp c.cpp d.cpp e.cpp plain.c)\nadd_library(lone lone.cpp)\n"
               "add_executable(generator generator.cpp)\nadd_dependencies(core generator)\n"
               "foreach(test t1 t2 t3 t4 t5)\n  add_executable(${test} test.cpp)\n"
               "  target_link_libraries(${test} core)\nendforeach()\n");
    write_text("own.h", "#pragma once\n#include <cassert>\n#include <string>\n");
    shell("for unit in a b c d e lone; do echo '#include \"own.h\"' >$unit.cpp; done; echo 'int plain;' "
          ">plain.c");
    shell("for unit in test generator; do printf '#include \"own.h\"\\nint main() {}\\n' >$unit.cpp; done");
}

START_TEST(pasted_precompiled_headers_build_and_are_not_advised_again)
{
    use_steady_clang();
    write_project();
    shell(CMAKE_WITH_TRACES
          " -DCMAKE_C_COMPILER=clang-19 -DCMAKE_C_FLAGS=-ftime-trace -B build -G Ninja && ninja -C build");
    shell("rm build/.ninja_log"); /* Its times depend on the load. */
    const cJSON *advice = ask("-C build advise");
    const cJSON *core = json_row(advice, "rows", "core");
    const cJSON *tests = json_row(advice, "rows", "generator and 6 other targets");
    ck_assert_contains(json_string(core, "apply"), "CXX>:<string$<ANGLE-R>>");
    ck_assert_str_eq(
        json_string(tests, "apply"),
        "target_precompile_headers(generator PRIVATE <string>)\nforeach(target lone t1 t2 t3 t4 t5)\n"
        "  target_precompile_headers(${target} REUSE_FROM generator)\nendforeach()");
    ck_assert_str_eq(json_string(json_row(advice, "rows", "own.h:3"), "apply"), "buildtally try own.h:3");
    ck_assert_int_eq(json_integer(advice, "pch_saving_us"),
                     json_integer(core, "saving_us") + json_integer(tests, "saving_us"));

    paste(advice);
    shell("ninja -C build");
    ck_assert_int_eq(json_integer(ask("-C build advise"), "pch_saving_us"), 0);
}
END_TEST

/* Nothing but traces: each unit spends 100 ms in <regex> and 30 ms on members of three classes. */
static void write_traces(const char *folder, int count)
{
    for (int i = 0; i < count; i++)
        WRITE_TRACE(arena_format(&scratch, "build/%s/%d.cpp.json", folder, i), PHASES(190000, 9900),
                    {"Source", 0, 100000, "/sysroot/include/c++/12/regex"},
                    {"Source", 1000, 60000, "/sysroot/include/c++/12/bits/regex.h"},
                    {"InstantiateFunction", 110000, 30000, "shop::Table<int>::sort"},
                    {"InstantiateFunction", 140000, 20000, "std::vector<int>::resize"},
                    {"InstantiateFunction", 160000, 20000, "shop::Table<(anonymous namespace)::Row>::sort"});
}

START_TEST(savings_follow_the_documented_formulas)
{
    write_traces("CMakeFiles/many.dir", 9);
    write_traces("CMakeFiles/one.dir", 1);
    const cJSON *advice = ask("-C build advise");
    ck_assert_str_eq(json_lines(advice, "rows", "kind name units saving_us"),
                     "pch many 9 693000\nextern shop::Table<int> 10 45000\n");
    ck_assert_str_eq(
        json_string(advice, "rows.0.apply"),
        "target_precompile_headers(many PRIVATE\n  \"$<$<COMPILE_LANGUAGE:CXX>:<regex$<ANGLE-R>>\")");
    ck_assert_int_eq(json_integer(advice, "rows.1.most_us"), 270000);
    ck_assert_contains(json_string(advice, "rows.1.apply"), "extern template class shop::Table<int>;");
    ck_assert_contains(json_string(advice, "notes.0"), ".ninja_deps");
}
END_TEST

/* As libstdc++'s <mutex> has an #include <condition_variable> that few platforms reach. */
START_TEST(gcc_has_its_own_rates_and_flags_and_its_shares_are_of_cpu_time)
{
    write_traces("objects", 9);
    shell("sed -i 's/\"name\":\"clang\"/\"name\":\"gcc-12\"/' build/objects/*.json && cd build && "
          "echo '# ninja log v5' >.ninja_log && for trace in objects/*.json; do touch ${trace%%.json}.o; "
          "printf '0\\t9000\\t%%s\\t%%s\\t1\\n' $(date +%%s%%N) ${trace%%.json}.o >>.ninja_log; done");
    const cJSON *advice = ask("-C build advise");
    ck_assert_int_eq(json_integer(advice, "total_us"), 9 * 200000);
    ck_assert_int_eq(json_integer(advice, "rows.0.saving_us"), 9 * 80000 - 250000 - 40000);
    ck_assert_contains(json_string(advice, "rows.0.how"), "to pch.hpp.gch, and give -include pch.hpp to");
}
END_TEST

START_TEST(show_names_the_line_that_sets_off_an_instantiation)
{
    static const char declaration[] = "ParseDeclarationOrFunctionDefinition";
    WRITE_TRACE("build/a.cpp.json", PHASES(190000, 9900), {"Source", 0, 50000, "a.h"},
                {declaration, 1000, 9000, "/usr/include/library.h:1:1"},
                {"InstantiateClass", 2000, 1000, "Text<char>"}, {declaration, 20000, 9000, "a.h:7:1"},
                {"InstantiateClass", 21000, 5000, "Regex<char>"},
                {"InstantiateFunction", 100000, 30000, "Regex<char>::compile"},
                {"InstantiateFunction", 101000, 20000, "parse<char>"},
                {"InstantiateFunction", 140000, 2000, "Text<char>::append"},
                {"InstantiateFunction", 150000, 2000, "unknown<int>"});
    ck_assert_str_eq(json_lines(ask("-C build show a.h"), "set_off_at", "line total_us late_us template"),
                     "7 35000 30000 Regex<char>::compile\n");
    ck_assert_str_eq(json_lines(ask("-C build show 'parse<char>'"), "set_off_at", "line total_us"),
                     "7 20000\n");
    ck_assert_ptr_null(json_at(ask("-C build show append"), "set_off_at"));
}
END_TEST

START_TEST(a_header_is_not_left_out_for_a_line_that_may_be_skipped)
{
    const char *first = arena_format(&scratch, "%s/include/first", test_directory());
    const char *second = arena_format(&scratch, "%s/include/second", test_directory());
    write_text(first, "\n");
    write_text(second, "#if RARE\n#include <first>\n#endif\n");
    write_text("p/a.cpp", "#include <first>\n#include <second>\n");
    for (int i = 0; i < 5; i++) {
        write_text(arena_format(&scratch, "p/build/%d.d", i),
                   arena_format(&scratch, "%d.o: ../a.cpp %s %s\n", i, first, second));
        WRITE_TRACE(arena_format(&scratch, "p/build/%d.json", i), PHASES(190000, 9900),
                    {"Source", 0, 50000, first}, {"Source", 60000, 50000, second});
    }
    const cJSON *advice = ask("-C p/build --source-root p advise");
    ck_assert_str_eq(json_string(json_row(advice, "rows", "the units without a target"), "apply"),
                     "#include <first>\n#include <second>");
}
END_TEST

START_TEST(a_name_that_cmake_would_run_is_never_pasted)
{
    write_traces("CMakeFiles/x) execute_process(COMMAND y.dir", 9);
    write_traces("app.p", 8);
    const cJSON *advice = ask("-C build advise");
    ck_assert_str_eq(json_string(advice, "rows.0.apply"), "#include <regex>");
    ck_assert_contains(json_string(advice, "rows.1.how"), "cpp_pch");
}
END_TEST

START_TEST(a_stretch_of_builds_counts_each_unit_once)
{
    write_traces("CMakeFiles/many.dir", 9);
    const char *once = json_lines(ask("-C build advise"), "rows", "kind name units saving_us");
    shell("buildtally -C build mark first");
    write_traces("CMakeFiles/many.dir", 9);
    ck_assert_int_eq(json_integer(ask("-C build log"), "rows.0.build"), 2);
    ck_assert_str_eq(json_lines(ask("-C build advise --since 1h"), "rows", "kind name units saving_us"),
                     once);
}
END_TEST

START_TEST(a_header_of_the_windows_sdk_is_named_without_its_folder)
{
    for (int i = 0; i < 5; i++)
        WRITE_TRACE(arena_format(&scratch, "build/CMakeFiles/app.dir/%d.cpp.json", i), PHASES(190000, 9900),
                    {"Source", 0, 100000, "C:\\Kits\\10\\Include\\10.0.22621.0\\um\\windows.h"});
    ck_assert_contains(json_string(ask("-C build advise"), "rows.0.apply"), ":<windows.h$<ANGLE-R>");
}
END_TEST

SUITE("advise", gcc_has_its_own_rates_and_flags_and_its_shares_are_of_cpu_time,
      show_names_the_line_that_sets_off_an_instantiation,
      pasted_precompiled_headers_build_and_are_not_advised_again, savings_follow_the_documented_formulas,
      a_header_is_not_left_out_for_a_line_that_may_be_skipped, a_name_that_cmake_would_run_is_never_pasted,
      a_stretch_of_builds_counts_each_unit_once, a_header_of_the_windows_sdk_is_named_without_its_folder)
